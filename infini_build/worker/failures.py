"""The ways in which the worker declines a request."""


class KernelError(Exception):
    """The request is wrong, or the kernel is; the same request would fail again."""


class UnfitError(KernelError):
    """The kernel refuses these constants, or they need more than the target has."""


class UnavailableError(Exception):
    """This machine lacks the Triton, package or compiler that the request needs."""
