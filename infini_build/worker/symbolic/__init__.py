"""Turns Python arithmetic, such as a heuristic, into a graph of operations."""
