"""Copies a kernel out of its modules, so that it compiles without them."""
