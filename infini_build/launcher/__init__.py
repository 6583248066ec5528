"""Turns a call of infini_add_jit_launcher into compiled variants and C++ source."""
