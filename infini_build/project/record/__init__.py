"""Turns the launches of a Python program into a project."""
