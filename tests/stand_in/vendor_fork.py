"""A stand-in for the Tritons of Iluvatar, MetaX and Moore: runs a program with upstream's changed.

Its one back end takes only the target in settings.json, and builds gfx906 code with as many threads
as that target's warps would have. With `path`, it gives the binary's path, as some of Moore's do.
"""

import dataclasses
import json
import os
import runpy
import sys
import tempfile
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())
TARGET = GPUTarget(*SETTINGS["target"])
REAL = GPUTarget("hip", "gfx906", 64)
AMD = triton.backends.backends["amd"]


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
            if not SETTINGS.get("path"):
                return code
            with tempfile.NamedTemporaryFile(delete=False) as file:
                file.write(code)
            return os.fsencode(file.name)

        stages["hsaco"] = binary


triton.backends.backends.clear()
triton.backends.backends["vendor"] = type(AMD)(Backend, AMD.driver)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
