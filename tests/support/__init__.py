"""Helpers that drive the installed package as a user would."""
