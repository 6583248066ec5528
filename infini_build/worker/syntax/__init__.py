"""Reads and rewrites Python source."""
