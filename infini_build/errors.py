"""Errors that the user can fix. Each message states the cause, then the fix."""


class BuildError(Exception):
    """A step failed: exit status 1."""


class UsageError(BuildError):
    """The command line is wrong: exit status 2."""
