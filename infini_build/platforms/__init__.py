"""The platforms. No code outside a platform's own files tests the name of a platform.

This package is part of the worker's archive, so it uses only the standard library and relative
imports.
"""

import importlib

from .common.platform import Platform as Platform

CPU = "cpu"
# Each name is a module of this package. Messages list the platforms in this order.
DEVICES = (
    CPU,
    "nvidia",
    "hygon",
    "amd",
    "iluvatar",
    "metax",
    "moore",
    "cambricon",
    "ascend",
    "thead",
    "mars",
)

PLATFORMS: dict[str, Platform] = {
    name: importlib.import_module(f".{name}", __package__).PLATFORM for name in DEVICES
}
ACCELERATORS = {name: each for name, each in PLATFORMS.items() if not each.is_cpu}
# The Triton options that a project may give, whichever Triton is installed.
KNOWN_OPTIONS = {
    name: sample
    for each in PLATFORMS.values()
    for name, sample in (*each.options.items(), *each.vendor_options.items())
}
