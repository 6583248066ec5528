"""Translates inline PTX assembly to C++."""
