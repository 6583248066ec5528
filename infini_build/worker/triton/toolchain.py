"""Triton's JIT and compiler, set up for one target with no card."""

import contextlib
import dataclasses
import importlib
import os
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.runtime.autotuner import Autotuner

from ...model.cache_file import Binary
from ...model.failures import KernelError
from ...model.job import Job
from ...model.path_map import mapped
from ...model.signature import Item
from ...platforms import PLATFORMS
from ...platforms.common.card import Card
from ...platforms.common.platform import Compiled
from . import ascend, backends, driver, front_end, hygon, overlap
from .calls import Call
from .functions import JitFunction
from .installation import identity
from .values import FakePointer, to_triton
from .without_torch import without_torch

# Triton and CUDA's driver use different numbers for three element types.
_TENSOR_MAP_TYPES = {8: 10, 9: 8, 10: 9}
_NAMES_OF_RUN = {"self", "grid", "warmup", "stream", "device", "device_type"}

_compiler = importlib.import_module("triton.compiler.compiler")
_real_compile = _compiler.compile


class _CaughtError(Exception):
    pass


def _catch(source: Any, target: Any = None, options: Any = None, **_: Any) -> None:
    raise _CaughtError(Call(source, options))


def _image(code: Any) -> bytes:
    """Some Moore Threads releases return the file's path, alone or after the assembly."""
    code = code[-1] if isinstance(code, tuple) else code
    named = isinstance(code, str) or code.startswith(b"/")
    return Path(os.fsdecode(code)).read_bytes() if named else bytes(code)


def _tensor_map(facts: dict[str, Any]) -> tuple[int, ...]:
    element = _TENSOR_MAP_TYPES.get(facts["elem_type"], facts["elem_type"])
    numbers = (element, facts["elem_size"], facts["swizzle"], facts["fp4_padded"])
    return tuple(map(int, (*numbers, *facts["block_size"])))


def _least(out):  # type: ignore[no-untyped-def]  # Triton would read an annotation.
    tl.store(out, 1)


def _least_dot(out):  # type: ignore[no-untyped-def]
    cells = out + tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tile = tl.load(cells)
    tl.store(cells, tl.dot(tile, tile))


def _keep_torch_out() -> None:
    """Avoid importing PyTorch. It may be missing at run time, and its import takes seconds."""
    if "torch" in Autotuner.__init__.__code__.co_names:
        Autotuner.__init__ = without_torch()(Autotuner.__init__)
    # FlagTree asks PyTorch for the kind of card once, when it first needs its hint manager. If
    # that fails here, it fails again in the first compile, which reports it.
    with contextlib.suppress(Exception), without_torch():
        importlib.import_module("triton.compiler.hint_manager").hint_trigger("nothing")


class Toolchain:
    """Triton, set up to compile for one target with no card."""

    def __init__(self, job: Job, architecture: str) -> None:
        platform = PLATFORMS[job.device]
        # This warning is about a future release, and the release is part of every cache key.
        warnings.filterwarnings("ignore", "TRITON_DEFAULT_FP_FUSION")
        self._backend = backends.find_backend(platform, architecture)
        # A kernel that asks for its target sees "cpu", not the GPU back end that we borrow.
        seen = (
            GPUTarget(platform.name, architecture, 1) if platform.is_cpu else self._backend.target
        )
        self.card = Card(platform, architecture, job.cards.get(architecture, {}))
        self._driver = driver.TargetDriver(seen, self.card)
        driver.activate(self._driver, self._backend)
        triton.compiler.compile = _catch
        _keep_torch_out()
        if job.path_map:
            front_end.rename_files(lambda path: mapped(path, job.path_map))
        hygon.accept_hygons_kernels(self.card)
        ascend.compile_without_card(architecture)
        os.environ.update(platform.triton_variables)
        # Triton would hash its whole installation, only for a cache that we do not keep.
        for module in (_compiler, triton.runtime.cache):
            if hasattr(module, "triton_key"):
                vars(module)["triton_key"] = identity

    def own_options(self) -> dict[str, object]:
        return backends.option_defaults(self._backend)

    def other_options(self) -> dict[str, object]:
        return backends.options_of_every_backend()

    def bind(
        self, kernel: JitFunction, arguments: dict[str, object], options: dict[str, object]
    ) -> Call:
        """Let Triton's JIT apply its own rules to a call."""
        # Pass arguments by name, because a parameter called num_warps also sets that option. A name
        # that run() itself uses must be passed by position, and so must all earlier arguments.
        names = list(arguments)
        taken = [i for i, name in enumerate(names) if name in _NAMES_OF_RUN]
        count = max(taken, default=-1) + 1
        values = [to_triton(value) for value in arguments.values()]
        named = options | dict(zip(names[count:], values[count:], strict=True))
        function = kernel._function
        # Triton 3.1 reads this option only from the function.
        if hasattr(function, "debug"):
            function.debug = options.get("debug", function.debug)
        seen, self._driver.target = self._driver.target, self._backend.target
        try:
            with without_torch():
                function.run(*values[:count], grid=(1,), warmup=True, **named)
        except _CaughtError as caught:
            call: Call = caught.args[0]
            return call
        finally:
            self._driver.target = seen
        raise RuntimeError("the kernel's run() returned without compiling; is a JIT hook set?")

    def compile(self, call: Call) -> Compiled:
        platform = self.card.platform
        options = call._options | dict(platform.fixed_options)
        # Use a fresh cache, because Triton's cache key confuses the constants 1 and "1".
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            os.environ["TRITON_CACHE_DIR"] = cache
            kernel = _real_compile(call._source, target=self._backend.target, options=options)
            image = _image(kernel.kernel)
        facts = kernel.metadata._asdict()
        if facts.get("tensordesc_meta") and not platform.has_tensor_maps:
            raise KernelError(
                f"{facts['name']} takes a tensor descriptor in the format of {platform.vendor}, "
                "which a launcher cannot write.\n"
                "  Pass a pointer, and call tl.make_tensor_descriptor in the kernel."
            )
        warp_size = platform.warp_size(self._backend.target.warp_size, facts)
        binary = Binary(
            image=image,
            symbol=facts["name"],
            # Warp specialisation can raise num_warps above what was asked for.
            threads=facts["num_warps"] * warp_size,
            shared_bytes=facts["shared"],
            tensor_memory_columns=facts.get("tmem_size") or 0,
            cluster=tuple(facts.get("cluster_dims") or (facts.get("num_ctas", 1), 1, 1)),
            scratch=tuple(
                (facts.get(f"{kind}_scratch_size") or 0, facts.get(f"{kind}_scratch_align") or 1)
                for kind in ("global", "profile")
            ),
            cooperative=bool(facts.get("launch_cooperative_grid")),
            dependent_launch=bool(facts.get("launch_pdl")),
            tensor_maps=tuple(map(_tensor_map, facts.get("tensordesc_meta") or ())),
        )
        stages = {name: text for name, text in kernel.asm.items() if isinstance(text, str)}
        return Compiled(binary, stages, facts, options)

    def compile_to_overlap(self, call: Call) -> Compiled:
        """Compile for OVERLAP. A kernel that cannot overlap gets its ordinary code."""
        # Triton's launch_pdl already overlaps, and the author has then placed the kernel's waits.
        if call.dependent and overlap.has_wait((own := self.compile(call)).stages["ptx"]):
            return own
        with overlap.adding_wait(self._backend):
            compiled = self.compile(call)
        binary = compiled.binary
        obstacle = (
            "it is a cooperative launch"
            if binary.cooperative
            else overlap.check(binary.image, binary.symbol)
        )
        if obstacle:
            sys.stderr.write(f"warning: {binary.symbol} ignores OVERLAP, since {obstacle}.\n")
            return self.compile(call)
        return compiled._replace(binary=dataclasses.replace(binary, dependent_launch=True))

    def compile_least_kernel(self, *, with_dot: bool) -> None:
        """Compile a minimal kernel. If this fails, the cause is not in the user's kernel."""
        function, element = (_least_dot, "fp16") if with_dot else (_least, "i32")
        pointer = FakePointer(Item(element, pointer=True))
        self.compile(self.bind(JitFunction(triton.jit(function)), {"out": pointer}, {}))

    def generic_ir(self, call: Call) -> str:
        """Run the front end alone, and print its IR in MLIR's generic form."""
        return front_end.generic_ir(self._backend, call._source, call._options)

    def to_generic_ir(self, ttir: str) -> str:
        return front_end.to_generic_ir(self._backend, ttir)

    def combined_ir(self, call: Call) -> str:
        return front_end.combined_ir(self._backend, call._source, call._options)

    def first_ir(self, call: Call) -> str:
        """Return the IR that the front end writes, before any pass."""
        return front_end.first_ir(self._backend, call._source, call._options)
