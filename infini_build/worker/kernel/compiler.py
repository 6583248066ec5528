"""One copy of a kernel, imported or rebuilt from its closure, to be compiled for one target."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...model import descriptors
from ...model.cache_file import Binary, write_variant
from ...model.description import Plan
from ...model.failures import KernelError, UnavailableError, UnfitError
from ...model.job import EmbeddedJob, Job
from ...model.path_map import mapped
from ...model.signature import Item
from ...platforms.common.platform import UnusableTriton
from ..closure.parts import KernelParts
from ..cpu import build as cpu
from ..importing.lean.placeholders import refusing_placeholders
from ..importing.modules.failures import explain_question
from ..triton import errors, installation
from ..triton.decorators import Pruner
from ..triton.toolchain import Toolchain
from ..triton.values import descriptor_flags
from . import compile_errors
from .accesses import find_accesses
from .binding import Bound, bind, passed_items
from .dump import dump
from .hint_costs import count_memory_instructions, find_sizes
from .parameters import LauncherParameters
from .plan import read_plan
from .pruning import Pruning


def _parameter_sizes(item: Item, binary: Binary) -> list[int]:
    if not item.block:
        return [item.size]
    counts = descriptors.counts(len(item.block), descriptor_flags())
    layout = descriptors.MAPPED if binary.tensor_maps else descriptors.PLAIN
    return [size for part, size in layout for _ in range(counts[part])]


class Kernel:
    def __init__(self, job: Job, target: str, toolchain: Toolchain, parts: KernelParts) -> None:
        self._job = job
        self._target = target
        self._platform = toolchain.card.platform
        self._target_works = not self._platform.needs_vendors_triton
        self._dot_works = not self._platform.dot_needs_more_tools
        self._triton = installation.identity()
        self._toolchain = toolchain
        self._decorated = parts.kernel
        self._function = parts.kernel.function
        # What the pruner has read that can change. A cache may hide the read from later calls.
        self._changing: list[str] = []
        with self._explained():
            self.parameters = LauncherParameters(job, parts, toolchain)
        if self._platform.is_cpu and self._function.is_gluon:
            raise self.parameters.error(
                "is written in Gluon, which uses GPU-specific data layouts, so the CPU device "
                "cannot run it.\n"
                "  Build it for a GPU, with --arch."
            )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        start = compile_errors.output_size()
        unanswered = self._toolchain.card.unanswered
        unanswered.clear()
        try:
            with refusing_placeholders():
                yield
        except (KernelError, UnavailableError):
            raise
        except Exception as error:
            raise self._failure(error, start) from None
        # The user's code asked for an unknown fact, caught the error, and continued with a guess.
        if unanswered:
            raise KernelError(explain_question(unanswered[0]))

    def _failure(self, error: Exception, output_start: int) -> KernelError:
        kind = UnfitError if errors.is_unfit_config(error) else KernelError
        return kind(compile_errors.explain_compile(error, self._function, output_start))

    def read_plan(self) -> Plan:
        with self._explained():
            return read_plan(self._decorated, self.parameters, self._toolchain.card)

    def first_releases_key(self) -> str:
        with self._explained():
            return self._function.first_releases_key(self.parameters.constants.values())

    def check_target(self) -> None:
        """Raise UnavailableError if this Triton can compile nothing for the target."""
        if not self._target_works:
            self._compile_least_kernel(with_dot=False)
            self._target_works = True

    def _compile_least_kernel(self, *, with_dot: bool) -> None:
        start = compile_errors.output_size()
        try:
            self._toolchain.compile_least_kernel(with_dot=with_dot)
        except Exception as error:
            cause = compile_errors.explain_tool(error, start)
            facts = cause, installation.is_upstream(), self._job.toolkit_environment
            raise UnavailableError(
                f"{self._triton}, in {sys.executable}, cannot compile any "
                f"{'tl.dot' if with_dot else 'kernel'} for {self._target}:\n    {cause}\n  "
                + self._platform.advice(UnusableTriton(self._target, *facts))
            ) from None

    def _check_compiler(self, failed: Bound) -> None:
        """Raise UnavailableError if the compiler itself is broken, so that no config could work."""
        self._target_works = False
        self.check_target()
        if not self._dot_works and "tt.dot" in self._toolchain.first_ir(failed.call):
            self._compile_least_kernel(with_dot=True)
            self._dot_works = True

    def _bind(self, signature: str) -> Bound:
        return bind(signature, self._function, self.parameters, self._toolchain)

    def resolve(self, signature: str) -> str:
        """Rewrite a user's signature in the form that a launcher produces for the same call."""
        with self._explained():
            return self._bind(signature).signature

    def prune(self, pruner: Pruner, call: str) -> str:
        """Answer a PRUNE request."""
        with self._explained():
            return Pruning(pruner, self._decorated, self.parameters, self._changing).prune(call)

    def vet(self, pruner: Pruner, known: str, more: str) -> str:
        """Answer a VET request."""
        with self._explained():
            return Pruning(pruner, self._decorated, self.parameters, self._changing).vet(
                known, more
            )

    def _analysed(self, binary: Binary, read_ir: Callable[[], str], passed: list[Item]) -> Binary:
        """With no result, autotuning assumes that the kernel may read and write all memory."""
        is_build = not isinstance(self._job, EmbeddedJob)
        # A fork's IR, or Gluon's, may have a form that we cannot read.
        with contextlib.suppress(KeyError, RuntimeError, StopIteration, ValueError):
            text = read_ir() if is_build or self.parameters.tuner else ""
            if is_build:
                binary = dataclasses.replace(binary, sizes=find_sizes(text, len(passed)))
            if self.parameters.tuner:
                accesses = find_accesses(text, [bool(i.pointer or i.block) for i in passed])
                binary = dataclasses.replace(binary, accesses=accesses)
        return binary

    def compile(self, signature: str, key: str) -> bytes:
        with self._explained():
            bound = self._bind(signature)
            if bound.signature != signature:
                raise self.parameters.error(
                    f"is specialised by this Triton as [{bound.signature}], which is not the "
                    "signature that the launcher expects.\n"
                    "  Use the same Triton and environment variables as the build did, or build "
                    "again."
                )
            passed = passed_items(bound, self.parameters)
            if self._platform.is_cpu:
                binary = self._compile_cpu(bound, list(passed.values()))
            else:
                binary = self._compile_gpu(bound, list(passed.values()))
            if not binary.tensor_maps and any(item.block for item in passed.values()):
                binary = dataclasses.replace(binary, descriptor_flags=descriptor_flags())
        return write_variant(
            binary,
            list(passed),
            kernel=self._job.name,
            target=self._target,
            signature=signature,
            key=key,
        )

    def _compile_cpu(self, bound: Bound, passed: list[Item]) -> Binary:
        if bound.call.cooperative:
            raise self.parameters.error(
                "uses the option launch_cooperative_grid, but the CPU does not run all program "
                "instances at the same time.\n"
                "  Remove that option, or build for a GPU."
            )
        text = self._toolchain.generic_ir(bound.call)
        library = Path(mapped(str(installation.DIRECTORY), self._job.path_map))
        source = cpu.to_cpp(text, self._job, library)
        self._dump(bound, {"ttir": text, "cc": source})
        binary = cpu.build(source, self._job, self._target)
        self._dump(bound, {"so": binary.image})
        return self._analysed(binary, lambda: text, passed)

    def _dump(self, bound: Bound, stages: Mapping[str, str | bytes]) -> None:
        dump(self._job.name, self._target, bound.signature, stages)

    def _compile_gpu(self, bound: Bound, passed: list[Item]) -> Binary:
        start = compile_errors.output_size()
        overlaps = self._job.overlap and self._platform.can_overlap(self._target)
        compile_call = self._toolchain.compile_to_overlap if overlaps else self._toolchain.compile
        try:
            compiled = compile_call(bound.call)
        except KernelError:
            raise
        except Exception as error:
            failure = self._failure(error, start)
            if not errors.is_from_front_end(error):
                self._check_compiler(bound)
            raise failure from None
        self._target_works = True
        stages = compiled.stages
        self._dump(bound, {**stages, "bin": compiled.binary.image})
        sizes = [size for item in passed for size in _parameter_sizes(item, compiled.binary)]
        scalars = [item.type for item in passed if not (item.pointer or item.block)]
        try:
            binary = self._platform.for_launch(compiled, sizes, scalars)
        except ValueError as error:
            raise self.parameters.error(f"was compiled by {self._triton}, and {error}") from None
        binary = dataclasses.replace(binary, memory_instructions=count_memory_instructions(stages))
        return self._analysed(binary, lambda: self._toolchain.to_generic_ir(stages["ttir"]), passed)
