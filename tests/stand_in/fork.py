"""A stand-in for Hygon's Triton: runs a Python program with upstream's Triton changed to suit.

It has one back end, called hcu, which takes only "hip" and builds Hygon's targets by relabelling
gfx906 code. settings.json, beside this file, can ask for:

  hidden    how many scratch pointers a kernel takes
  scratch   bytes of global scratch to ask for; by default the metadata has no such entry
  bundle    wrap the code object in an offload bundle, or "compressed" to make it unreadable
  clang     run an outside clang, chosen as FlagTree 3.6 chooses it
"""

import ctypes
import json
import os
import re
import runpy
import struct
import subprocess
import sys
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())
AMD = triton.backends.backends["amd"]


def bundle(target, code):
    names = [b"host-x86_64-unknown-linux", f"hipv4-amdgcn-amd-amdhsa--{target}".encode()]
    entries = [
        struct.pack("<3Q", 4096, size, len(name)) + name
        for size, name in zip((0, len(code)), names, strict=True)
    ]
    return (b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", 2) + b"".join(entries)).ljust(
        4096, b"\0"
    ) + code


def run_clang(root):
    usual = root / ("aillvm/bin/clang-18" if root.name == "dtk" else "llvm/bin/clang")
    clang = os.environ.get("TRITON_HIP_CLANG_PATH", usual)
    if subprocess.run([clang, "-check-valu-data-forward-hazards=0"], check=False).returncode != 0:
        raise RuntimeError("HSACOError: there is no .amdgcn file")


class HcuBackend(AMD.compiler):
    def __init__(self, target):
        self.real = target.arch
        super().__init__(GPUTarget("hip", "gfx906", target.warp_size))
        self.target = target

    def parse_options(self, options):
        return AMD.compiler(GPUTarget("hip", "gfx906", 64)).parse_options(
            {**options, "arch": "gfx906"}
        )

    def add_stages(self, stages, *more):
        super().add_stages(stages, *more)
        make_llir, make_hsaco = stages["llir"], stages["hsaco"]

        def llir(source, metadata):
            text = make_llir(source, metadata)
            metadata.pop("global_scratch_size", None)
            if "scratch" in SETTINGS:
                metadata["global_scratch_size"] = SETTINGS["scratch"]
            # The entry block's number follows the parameters', and must not change with them.
            head = re.search(r"define amdgpu_kernel .* %(\d+)\).*\n", text)
            text = text.replace(head[0], f"{head[0]}{int(head[1]) + 1}:\n")
            for _ in range(2 - SETTINGS.get("hidden", 2)):
                text = re.sub(r"(define amdgpu_kernel .*), ptr [^,]* %\d+\)", r"\1)", text)
            return text

        def hsaco(source, metadata):
            # It needs DTK's libraries, indirect ones too, and DTK's root.
            ctypes.CDLL("libgalaxyhip.so.5")
            root = Path(os.environ["ROCM_PATH"])
            assert (root / ".dtk_version").is_file(), f"ROCM_PATH is {root}"
            assert self.target.warp_size == 64
            if SETTINGS.get("clang"):
                run_clang(root)
            code = make_hsaco(source, metadata).replace(b"gfx906", self.real.encode())
            if SETTINGS.get("bundle") == "compressed":
                return b"CCOB" + code
            return bundle(self.real, code) if SETTINGS.get("bundle") else code

        stages.update(llir=llir, hsaco=hsaco)


triton.backends.backends.clear()
triton.backends.backends["hcu"] = type(AMD)(HcuBackend, AMD.driver)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
