"""Finds the Triton kernel in the handle that ninetoothed.make or ninetoothed.jit returns."""

import ast
import inspect
from typing import Any

from ..triton.decorators import Config, DecoratedKernel, plain_tuner, unwrap


def _launch_options(launch: Any) -> Config:
    """With one config, NineToothed writes its options into the launch."""
    tree = ast.parse(inspect.getsource(launch))
    return {
        node.arg: node.value.value
        for node in ast.walk(tree)
        if isinstance(node, ast.keyword) and node.arg and isinstance(node.value, ast.Constant)
    }


def unwrap_handle(found: object) -> DecoratedKernel | None:
    """Return None if `found` is not a NineToothed handle."""
    if type(found).__module__.partition(".")[0] != "ninetoothed":
        return None
    plain = inspect.getattr_static(found, "_kernel", None)
    launch = inspect.getattr_static(found, "_launch", None)
    if (kernel := unwrap(plain)) is None or not inspect.isfunction(launch):
        return None
    # If the launch uses a tuner, the generated module has the tuner under a separate name.
    for name in launch.__code__.co_names:
        if (launched := unwrap(launch.__globals__.get(name))) and launched.layers:
            return launched
    if options := _launch_options(launch):
        return kernel._replace(layers=[plain_tuner([options])])
    return kernel
