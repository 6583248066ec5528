"""Runs a kernel's module, and finds the kernel in it."""
