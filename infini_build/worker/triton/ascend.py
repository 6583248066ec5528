"""Lets Huawei's Triton compile with no card."""

import importlib
import importlib.util
import os

import triton


def compile_without_card(architecture: str) -> None:
    """The compiler would build a module for the card, and ask that module for its target."""
    if "ascend" not in triton.backends.backends:
        return
    utilities = importlib.import_module("triton.backends.ascend.driver").NPUUtils
    utilities.__init__ = lambda _: None
    utilities.get_arch = lambda _: architecture
    # This package has the compiler too, but it does not put it on PATH.
    if (package := importlib.util.find_spec("ascendnpuir")) and package.submodule_search_locations:
        (directory,) = package.submodule_search_locations
        os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{directory}/bin"
