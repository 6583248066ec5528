"""The stand-in for a tensor, and each PyTorch function that an operator repeats."""
