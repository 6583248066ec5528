"""The types and helpers with which the platforms are described."""
