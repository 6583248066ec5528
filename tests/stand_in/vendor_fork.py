"""A stand-in for the Triton forks of Iluvatar, MetaX and Moore. It changes upstream Triton.

Its only back end accepts only the target in settings.json. The back end compiles gfx906 code, with
as many threads as the warps of that target would have.

The setting `metadata` has more metadata for each kernel that it names.
With the setting `path`, the back end returns the path of the binary, as some of Moore's forks do.
With the setting `flagtree`, it needs the vendor's hooks from the active driver, both during `import
triton` and in each compile. FlagTree's Iluvatar build does the same.
"""

import dataclasses
import json
import os
import sys
import tempfile
import types
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())
TARGET = GPUTarget(*SETTINGS["target"])
REAL = GPUTarget("hip", "gfx906", 64)
AMD = triton.backends.backends["amd"]


def hook(name):
    return sys.modules["triton.runtime.driver"].spec(name)


def finish_compile():
    triton.runtime.driver.active.get_cache_path()
    # Without this variable, the real fork passes each integer's value to the compiler, as if the
    # integer were a stride.
    return os.environ.get("TRITON_DISABLE_SME") == "1"


class Backend(AMD.compiler):
    @staticmethod
    def supports_target(target):
        return target is REAL or target == TARGET

    def __init__(self, target):
        super().__init__(REAL)
        self.target = target
        self.real = AMD.compiler(REAL)

    def parse_options(self, options):
        return self.real.parse_options({**options, "arch": REAL.arch})

    def get_codegen_implementation(self, options):
        return self.real.get_codegen_implementation(options)

    def add_stages(self, stages, options, *more):
        if root := SETTINGS.get("root_variable"):
            assert Path(os.environ[root], "include").is_dir()
        warps = options.num_warps * TARGET.warp_size // REAL.warp_size
        self.real.add_stages(stages, dataclasses.replace(options, num_warps=warps), *more)
        make_binary = stages["hsaco"]

        def binary(source, metadata):
            code = make_binary(source, metadata)
            metadata["num_warps"] = options.num_warps
            metadata.update(SETTINGS.get("metadata", {}).get(metadata["name"], {}))
            if SETTINGS.get("flagtree"):
                assert hook("finish_compile"), "the vendor's hooks were not found"
            if not SETTINGS.get("path"):
                return code
            with tempfile.NamedTemporaryFile(delete=False) as file:
                file.write(code)
            return os.fsencode(file.name)

        stages["hsaco"] = binary


def catch_pointers(function, *arguments, **named):
    """Moore's Triton 3.6 compiles equal addresses into the code."""
    values = {id(each): each for each in (*arguments, *named.values())}.values()
    addresses = [each.data_ptr() for each in values if hasattr(each, "data_ptr")]
    assert len(set(addresses)) == len(addresses)
    return REAL_RUN(function, *arguments, **named)


REAL_RUN = triton.JITFunction.run
# A launcher accepts this method only if it is a part of Triton.
scope = globals() | {"__name__": "triton.runtime.jit"}
triton.JITFunction.run = types.FunctionType(catch_pointers.__code__, scope)
triton.backends.backends.clear()
triton.backends.backends["vendor"] = type(AMD)(Backend, AMD.driver)
if SETTINGS.get("flagtree"):
    for name in ("triton.backends.vendor", "triton.backends.vendor.spec"):
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    vars(sys.modules[name]).update(extend_language=lambda: True, finish_compile=finish_compile)
    assert hook("extend_language"), "the vendor's hooks were not found"
