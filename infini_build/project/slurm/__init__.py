"""Runs commands on compute nodes through Slurm, from a login node."""
