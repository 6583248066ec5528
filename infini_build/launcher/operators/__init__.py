"""Reads the keywords of infini_add_operator, and writes an operator's C++."""
