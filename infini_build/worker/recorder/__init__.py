"""Runs inside the program that `infini-build record` watches."""
