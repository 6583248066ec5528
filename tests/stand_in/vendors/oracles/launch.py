"""Launches kernels through a vendor's own Triton launcher, on the stand-in device.

The arguments are the platform, the toolkit's root, and a Python file of calls.
"""

import ctypes
import importlib
import os
import runpy
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace

import triton
from triton.backends.compiler import GPUTarget

platform, root, calls = sys.argv[1:]


class Tensor:
    def __init__(self, dtype, address):
        self.dtype, self.data_ptr = dtype, lambda: address

    def ptr_range(self):
        return 2**32


def amd():
    driver = importlib.import_module("triton.backends.amd.driver")
    utils = driver.HIPUtils()
    utils.get_device_properties = lambda _: {"max_shared_mem": 65536}
    card = Path("stand-in.cards").read_text()
    target = GPUTarget("hip", card, 32 if card.startswith("gfx1") else 64)
    return target, utils, driver.HIPLauncher


def build_launcher(_header, source, _debug):
    library = Path(tempfile.mkdtemp(dir="."), "launcher.so").resolve()
    library.with_name("precompiled.h").symlink_to(Path(__file__).with_name("ascend.h"))
    includes = [library.parent, f"{root}/include", sysconfig.get_path("include")]
    command = ["c++", "-w", "-shared", "-fPIC", "-xc++", "-", *(f"-I{path}" for path in includes)]
    command += ["-Wl,-z,lazy", f"-L{root}/lib64", "-lascendcl", "-o", library]
    subprocess.run(command, input=source.encode(), check=True)
    return str(library)


def ascend():
    driver = importlib.import_module("triton.backends.ascend.driver")
    runtime = ctypes.CDLL("libascendcl.so")
    runtime.aclrtSetDevice(0)

    def load_binary(name, image, *_):
        module = ctypes.c_void_p()
        runtime.aclrtBinaryLoadFromData(image, len(image), None, ctypes.byref(module))
        return module.value, module.value, 0, 0

    utils = driver.NPUUtils
    utils.__init__ = lambda _: None
    utils.get_arch, utils.get_aicore_num = lambda _: "Ascend910B4", lambda _: 20
    utils.load_binary = staticmethod(load_binary)
    driver.make_npu_launcher_stub = build_launcher
    return GPUTarget("npu", "Ascend910B4", 0), utils(), driver.NPULauncher


sys.setdlopenflags(os.RTLD_LAZY)  # The functions of Huawei's profiler are missing.
target, utils, launcher = globals()[platform]()
triton.runtime.driver.set_active(
    SimpleNamespace(
        utils=utils,
        launcher_cls=launcher,
        get_current_target=lambda: target,
        get_current_device=lambda: 0,
        get_current_stream=lambda _: 0,
    )
)
runpy.run_path(calls, {"Tensor": Tensor})
