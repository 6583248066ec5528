"""A stand-in for Cambricon's Triton. It changes upstream Triton.

Its JIT asks the driver what the real JIT asks, and guesses the same three options from the call.
In place of machine code, it writes a description of the kernel's parameters.
"""

import dataclasses
import re
import types

import triton
from triton.backends.amd.compiler import HIPOptions
from triton.backends.compiler import GPUTarget

AMD = triton.backends.backends["amd"]
REAL = GPUTarget("hip", "gfx942", 64)
REAL_RUN = triton.JITFunction.run
GUESSED = ("is_linear", "restrict_ptr_hint", "can_promote_shared")


@dataclasses.dataclass(frozen=True)
class Options(HIPOptions):
    num_warps: int = 1
    is_linear: bool = False
    restrict_ptr_hint: bool = False
    can_promote_shared: bool = False
    force_use_shared_memory: bool = False


class Backend(AMD.compiler):
    @staticmethod
    def supports_target(target):
        return target.backend in {"mlu", "hip"}

    def __init__(self, target):
        super().__init__(REAL)
        self.target, self.binary_ext = target, "cnbin"

    def parse_options(self, options):
        known = {name: options[name] for name in options.keys() & Options.__dataclass_fields__}
        return Options(**known | {"arch": REAL.arch})

    def get_codegen_implementation(self, options):
        return AMD.compiler(REAL).get_codegen_implementation(options)

    def add_stages(self, stages, options, *_):
        def binary(module, metadata):
            assert not any(getattr(options, name) for name in GUESSED)
            name, head = re.search(r"tt.func public @(\w+)\((.*)", str(module)).groups()
            kinds = re.findall(r"%\S+: (!tt|[a-z]+(\d+))", head)
            sizes = [str(-(-int(bits or 0) // 8)) for _, bits in kinds]
            # The real compiler also needs can_promote_shared for this.
            metadata.update(name=name, shared=0, promote_shared=options.force_use_shared_memory)
            return " ".join(["stand-in", name, *sizes]).encode()

        stages["ttir"] = lambda module, metadata: self.make_ttir(module, metadata, options)
        stages["cnbin"] = binary


def run(function, *arguments, grid, **named):
    driver = triton.runtime.driver.active
    driver.utils.get_max_grid_size(0)
    pointers = [each for each in (*arguments, *named.values()) if hasattr(each, "data_ptr")]
    storages = {each.untyped_storage().data_ptr() for each in pointers}
    guesses = (
        all(driver.is_linear_pointer(each.data_ptr(), 0) for each in pointers),
        len(storages) == len(pointers),
        driver.launch_as_union_task(0, grid),
    )
    return REAL_RUN(
        function, *arguments, grid=grid, **named | dict(zip(GUESSED, guesses, strict=True))
    )


# A launcher accepts this method only if it is a part of Triton.
scope = globals() | {"__name__": "triton.runtime.jit"}
triton.JITFunction.run = types.FunctionType(run.__code__, scope)
triton.backends.backends.clear()
triton.backends.backends["mlu"] = type(AMD)(Backend, AMD.driver)
