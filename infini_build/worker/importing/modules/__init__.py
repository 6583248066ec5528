"""Finds the project's modules, and notes what their code reads."""
