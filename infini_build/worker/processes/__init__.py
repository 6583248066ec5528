"""Forks the worker, and watches its processes."""
