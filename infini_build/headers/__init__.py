"""Generates the infini/rt headers from one API table for each platform."""
