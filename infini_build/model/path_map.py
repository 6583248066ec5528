"""Rewrites the paths that are stored in a binary, as the compiler's -ffile-prefix-map does."""

from collections.abc import Mapping


def mapped(path: str, prefixes: Mapping[str, str]) -> str:
    """If several prefixes match, the last prefix is used."""
    for old, new in reversed(list(prefixes.items())):
        if path and path.startswith(old):
            return new + path.removeprefix(old)
    return path
