"""A stand-in for Hygon's Triton, which is called das. It makes upstream Triton behave like das.

It has the three back ends of das. The amd and hcu back ends both accept the target "hip". The hcu
back end compiles for Hygon's architectures by relabelling gfx906 code. It writes the options of
each compile to compiles.log, in this file's directory. The file settings.json in the same directory
can have these settings:

  flagtree  act as FlagTree's build, which has only hcu and a hint manager that imports PyTorch
  version   the version to report
  hidden    the number of hidden scratch pointers that a kernel has
  scratch   the bytes of global scratch memory to request (by default, the metadata has no entry)
  bundle    wrap the code object in an offload bundle ("compressed" makes the bundle unreadable)
  clang     run an external clang, which is chosen in the same way as in FlagTree 3.6
  rejects   the values of num_warps for which clang fails
  mmac      fail to link a tl.dot unless aillvm's clang is given, as das 3.5 does
  hcutuner  provide the module triton.utils.hcutuner
"""

import ctypes
import dataclasses
import json
import os
import re
import struct
import subprocess
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import code_generator, compiler

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())
BACKENDS = triton.backends.backends
AMD = BACKENDS["amd"]
REAL = GPUTarget("hip", "gfx906", 64)
HYGONS_TARGETS = {"gfx926", "gfx928", "gfx92a", "gfx936", "gfx938", "gfx946"}
OLD_OPTIONS = ("num_ldmatrixes", "enable_mmacfuse", "reorder_instr")


class HSACOError(triton.TritonError):
    pass


@dataclasses.dataclass(frozen=True)
class HcuOptions(type(AMD.compiler(REAL).parse_options({}))):
    schedule_hint: str = "none"
    sched_latency: str = "none"
    optimize_epilogue: bool = True
    mmac_layout_force: int = -1
    wasp_enabled: bool = False
    wasp_num_load_warps: int = None
    # This represents an option that Hygon adds after our release.
    future_option: int = 0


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
        raise HSACOError("there is no .amdgcn file")


class HcuBackend(AMD.compiler):
    def __init__(self, target):
        self.real = target.arch
        super().__init__(REAL)
        self.target = target

    def parse_options(self, options):
        # The old options are removed from the caller's dict, so the JIT does not reject them.
        for name in OLD_OPTIONS:
            options.pop(name, None)
        hint = options.pop("instruction_sched_variant", None)
        given = {
            field.name: options[field.name]
            for field in dataclasses.fields(HcuOptions)
            if options.get(field.name) is not None
        }
        if hint and given.get("schedule_hint", "none") == "none":
            given["schedule_hint"] = hint
        return HcuOptions(**given | {"arch": REAL.arch})

    def add_stages(self, stages, options, *more):
        super().add_stages(stages, dataclasses.replace(options, schedule_hint=""), *more)
        make_llir, make_hsaco = stages["llir"], stages["hsaco"]

        def llir(source, metadata):
            metadata["has_dot"] = "tt.dot" in str(source)
            text = make_llir(source, metadata)
            metadata.pop("global_scratch_size", None)
            if "scratch" in SETTINGS:
                metadata["global_scratch_size"] = SETTINGS["scratch"]
            # LLVM numbers the entry block after the parameters. Label the block explicitly, so that
            # its number stays the same when parameters are removed.
            head = re.search(r"define amdgpu_kernel .* %(\d+)\).*\n", text)
            text = text.replace(head[0], f"{head[0]}{int(head[1]) + 1}:\n")
            for _ in range(2 - SETTINGS.get("hidden", 2)):
                text = re.sub(r"(define amdgpu_kernel .*), ptr [^,]* %\d+\)", r"\1)", text)
            return text

        def hsaco(source, metadata):
            # This stage needs DTK's root, DTK's libraries, and the libraries that they load.
            ctypes.CDLL("libgalaxyhip.so.5")
            root = Path(os.environ["ROCM_PATH"])
            assert (root / ".dtk_version").is_file(), f"ROCM_PATH is {root}"
            assert self.target.warp_size == 64
            if self.real == "gfx926" and triton.__version__ != "3.0.0":
                raise ValueError(f"Unknown arch: {self.real}")
            if SETTINGS.get("clang"):
                run_clang(root)
            if options.num_warps in SETTINGS.get("rejects", []):
                raise HSACOError("clang ran out of registers")
            has_aillvm = "TRITON_HIP_CLANG_PATH" in os.environ
            if SETTINGS.get("mmac") and metadata["has_dot"] and not has_aillvm:
                raise HSACOError("undefined symbol: llvm.hcu.mmac")
            with Path(__file__).with_name("compiles.log").open("a") as log:
                print(json.dumps({"kernel": metadata["name"], **vars(options)}), file=log)
            code = make_hsaco(source, metadata).replace(b"gfx906", self.real.encode())
            if SETTINGS.get("bundle") == "compressed":
                return b"CCOB" + code
            return bundle(self.real, code) if SETTINGS.get("bundle") else code

        stages.update(llir=llir, hsaco=hsaco)


class HcuDriver(AMD.driver):
    pass


def make_backend(target):
    if target.backend == "hip":
        hygons = target.arch in HYGONS_TARGETS or "amd" not in BACKENDS
        return BACKENDS["hcu" if hygons else "amd"].compiler(target)
    return upstreams_make_backend(target)


def ask_for_the_card():
    properties = triton.runtime.driver.active.utils.get_device_properties(0)
    return properties["multiprocessor_count"]


class Hcutuner(triton.runtime.Autotuner):
    __module__ = "triton.utils.hcutuner"

    def __init__(self, *given, perf_debug=False, **named):
        super().__init__(*given, **named)
        self.label = ask_for_the_card()


def hcutune(configs, key, reset_to_zero=None, perf_debug=False):
    return lambda function: Hcutuner(
        function, function.arg_names, configs, key, reset_to_zero, None, perf_debug=perf_debug
    )


def fast_jit(function):
    ask_for_the_card()
    return triton.runtime.jit.jit(function)


def add_module(name, **members):
    module = sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    vars(module).update(members)
    parent, _, last = name.rpartition(".")
    setattr(sys.modules[parent], last, module)


def add_hint_manager():
    kinds = []

    def hint_trigger(_name):
        if not kinds:
            import torch  # noqa: PLC0415

            device = triton.runtime.driver.active.get_active_torch_device()
            kinds.append(device.type if isinstance(device, torch.device) else "")

    def visit_module(self, node, upstreams=code_generator.CodeGenerator.visit_Module):
        hint_trigger("parse")
        return upstreams(self, node)

    add_module("triton.compiler.hint_manager", hint_trigger=hint_trigger)
    code_generator.CodeGenerator.visit_Module = visit_module


triton.__version__ = SETTINGS.get("version", triton.__version__)
upstreams_make_backend = compiler.make_backend
compiler.make_backend = triton.compiler.make_backend = make_backend
nvidia = BACKENDS["nvidia"]
BACKENDS.clear()
BACKENDS.update(amd=AMD, hcu=type(AMD)(HcuBackend, HcuDriver), nvidia=nvidia)
if SETTINGS.get("flagtree"):
    del BACKENDS["amd"], BACKENDS["nvidia"]
    add_hint_manager()
if SETTINGS.get("hcutuner"):
    add_module("triton.utils", hcutune=hcutune)
    add_module("triton.utils.hcutuner", hcutune=hcutune, Hcutuner=Hcutuner)
if os.environ.get("TRITON_HCUTUNE") == "1":
    ask_for_the_card()
if os.environ.get("TRITON_FAST_JIT") == "1":
    triton.jit = fast_jit
