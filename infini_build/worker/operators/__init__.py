"""Traces a Python function, with stand-ins for its tensors and sizes. See model/operator.py."""
