"""Turns a kernel into its description and its compiled variants.

This package runs from a zip file in the Python that has Triton, at build time and at run time. It
uses only the standard library and Triton, and imports its own modules by relative names.
"""
