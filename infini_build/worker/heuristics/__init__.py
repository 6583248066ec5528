"""Turns the Python functions of @triton.heuristics into a graph of operations."""
