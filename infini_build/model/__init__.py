"""Plain data and formats that infini-build's Python and the worker's Python share.

This package is part of the worker's archive, so it uses only the standard library and relative
imports.
"""
