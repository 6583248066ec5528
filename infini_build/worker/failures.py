"""The two ways in which the worker declines a request."""


class KernelError(Exception):
    """The request is wrong, or the kernel is; the same request would fail again."""


class UnavailableError(Exception):
    """This machine lacks the Triton, package or compiler that the request needs."""
