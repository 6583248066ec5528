"""Turns a kernel into its description and its compiled variants.

This package runs in the Python that has Triton, at build time and at run time, from a zip
file. It uses the standard library and Triton alone, and imports itself by relative names.
"""
