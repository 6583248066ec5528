"""Finds out what a tuner's hooks do, by running them on fake arguments that record each use."""
