"""Answers the queries that a kernel's package makes about the card."""
