"""Finds toolkits and cards, and chooses the device. It returns plain data."""
