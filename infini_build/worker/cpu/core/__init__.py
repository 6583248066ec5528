"""Reads the IR, and writes C++ for values. All other operations build on this."""
