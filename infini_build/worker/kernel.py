"""One imported kernel, ready to be described and compiled for one target."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from . import decorators, diagnostics, triton_api
from .binding import Bound, bind, passed_items, pruner_arguments
from .code_objects import parameter_sizes
from .cpu import build as cpu
from .failures import KernelError, UnavailableError, UnfitError
from .interface import Interface, listing
from .job import Description, Job
from .record import Binary, write_record
from .signature import Item, constant_text, join_items, named_items
from .sources import ProjectImporter, is_standard
from .targets import UPSTREAM_BACKENDS


def _parameter_sizes(item: Item, binary: Binary) -> list[int]:
    """`native/src/descriptor.cc` passes a descriptor in these parts."""
    if not item.block:
        return [item.size]
    rank = len(item.block)
    if binary.tensor_maps:
        head = [128]
    else:
        head = [8] * (1 + 2 * rank) + [1] * triton_api.descriptor_flags()
    return head + [4] * rank + [8] * rank


class Kernel:
    def __init__(self, job: Job, target: str) -> None:
        self._job = job
        self._target = target
        self._target_works = job.backend in UPSTREAM_BACKENDS
        self._triton = triton_api.identity()
        if job.triton and job.triton != self._triton:
            raise UnavailableError(
                f"the program was built with {job.triton}, but {sys.executable} has "
                f"{self._triton}.\n  Set INFINI_JIT_PYTHON to a Python that has {job.triton}."
            )
        self._toolchain = triton_api.Toolchain(job.backend, target)
        self._importer = ProjectImporter(job)
        self._modules_before = set(sys.modules)
        module = self._import()
        self._unwrapped = self._find(module)
        self._function = self._unwrapped.function
        with self._explained():
            self._interface = Interface(job, module, self._unwrapped, self._toolchain)
            constants = self._interface.constants.values()
            self._fingerprint = triton_api.fingerprint(self._function, constants)
        if job.fingerprints.get(target, self._fingerprint) != self._fingerprint:
            raise UnavailableError(
                f"in {sys.executable}, {job.kernel} is not the kernel that was built: a package "
                "or a variable that it reads has changed.\n  Build the program again, or fix "
                "the variable with ENVIRONMENT."
            )

    def _import(self) -> ModuleType:
        try:
            return self._importer.import_entry()
        except (Exception, SystemExit) as error:
            message = diagnostics.explain_exception(error)
            if not isinstance(error, ImportError):
                if diagnostics.probes_hardware(message.partition(": ")[2]):
                    message += f"\n  {diagnostics.NO_CARD}"
                raise KernelError(message) from None
            raise UnavailableError(
                f"{message}\n  Check the name, or install it for {sys.executable} "
                "(INFINI_JIT_PYTHON chooses that Python)."
            ) from None

    def _find(self, module: ModuleType) -> triton_api.Unwrapped:
        name = self._job.kernel
        found = triton_api.unwrap(getattr(module, name, None))
        if found.function is not None:
            return found
        if code := getattr(getattr(module, name, None), "__code__", None):
            raise KernelError(
                f"{code.co_filename}:{code.co_firstlineno}: {name} is a plain Python function.\n"
                "  KERNEL names the @triton.jit function itself, not a wrapper that launches it."
            )
        kernels = [
            key
            for key, value in vars(module).items()
            if triton_api.unwrap(value).function is not None
        ]
        raise KernelError(
            f"{getattr(module, '__file__', None) or module.__name__}: there is no Triton kernel "
            f"named {name} (given as KERNEL)." + listing("Its kernels", name, kernels)
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        start = diagnostics.output_size()
        try:
            yield
        except (KernelError, UnavailableError):
            raise
        except Exception as error:
            raise self._failure(error, start) from None

    def _failure(self, error: Exception, output_start: int) -> KernelError:
        kind = UnfitError if diagnostics.is_unfit_config(error) else KernelError
        return kind(diagnostics.explain_compile(error, self._function, output_start))

    def describe(self) -> Description:
        # Upstream's Triton imports well and knows no DCU. Say so now, not on a compute node.
        if not self._target_works:
            self._check_target()
        path, line = self._interface.place
        with self._explained():
            plan = decorators.read_plan(self._unwrapped, self._interface)
        constants = {
            name: constant_text(value) for name, value in self._interface.constants.items()
        }
        return Description(
            path=path,
            line=line,
            arguments=self._interface.arguments,
            constants={name: text for name, text in constants.items() if text is not None},
            plan=plan,
            sources=self._importer.sources,
            entry_module=self._importer.entry_module,
            dependencies=self._dependencies(),
            triton=self._triton,
            fingerprint=self._fingerprint,
            compiler=triton_api.build_hash(self._job.toolkit_environment.values())
            + (cpu.compiler_version(self._job) if self._job.backend == "cpu" else ""),
        )

    def _check_target(self) -> None:
        start = diagnostics.output_size()
        try:
            self._toolchain.compile_least_kernel()
        except Exception as error:
            raise self._unfit(diagnostics.explain_tool(error, start)) from None
        self._target_works = True

    def _dependencies(self) -> list[str]:
        imported = [sys.modules[name] for name in sys.modules.keys() - self._modules_before]
        names = {
            vars(module).get("__file__") for module in imported if isinstance(module, ModuleType)
        }
        # A module that was loaded by its path need not be in sys.modules.
        names |= {function.fn.__code__.co_filename for function in triton_api.all_functions()}
        paths = {Path(name) for name in names if isinstance(name, str)}
        paths = {
            path
            for path in paths
            if not is_standard(path) and not path.is_relative_to(triton_api.DIRECTORY)
        }
        paths.add(triton_api.DIRECTORY / "__init__.py")
        return sorted(str(path) for path in paths if path.is_absolute() and path.is_file())

    def _bind(self, signature: str) -> Bound:
        return bind(signature, self._function, self._interface, self._toolchain)

    def resolve(self, signature: str) -> str:
        """Spell a user's signature as a call that it describes would."""
        with self._explained():
            return self._bind(signature).signature

    def prune(self, call: str) -> str:
        """Give a line for each config that is worth trying."""
        with self._explained():
            kept = decorators.prune(self._interface, pruner_arguments(call, self._interface))
        return "\n".join(join_items(named_items(config)) for config in kept)

    def compile(self, signature: str, key: str) -> bytes:
        with self._explained():
            bound = self._bind(signature)
            if bound.signature != signature:
                raise self._interface.error(
                    f"is specialised here as [{bound.signature}], not as the launcher expects.\n"
                    "  Use the Triton and the environment of the build, or build again."
                )
            passed = passed_items(bound, self._interface)
            if self._job.backend == "cpu":
                binary = self._compile_cpu(bound)
            else:
                binary = self._compile_gpu(bound, list(passed.values()))
            if not binary.tensor_maps and any(item.block for item in passed.values()):
                binary = dataclasses.replace(binary, descriptor_flags=triton_api.descriptor_flags())
        return write_record(
            binary,
            list(passed),
            kernel=self._job.name,
            target=self._target,
            signature=signature,
            key=key,
        )

    def _compile_cpu(self, bound: Bound) -> Binary:
        if bound.call.options.get("launch_cooperative_grid"):
            raise self._interface.error(
                "asks for launch_cooperative_grid, but the CPU does not run all programs at once.\n"
                "  Remove that option, or build for a GPU."
            )
        text = self._toolchain.generic_ir(bound.call)
        return cpu.build(text, self._job, self._target, triton_api.DIRECTORY)

    def _unfit(self, cause: str) -> UnavailableError:
        fix = "Install a Triton that supports this card"
        if self._job.backend == "hip":
            clang = os.environ.get("TRITON_HIP_CLANG_PATH")
            chosen = f"TRITON_HIP_CLANG_PATH chose {clang}" if clang else "none was found"
            fix = (
                f"Hygon's Triton 3.6 needs the clang in DTK's aillvm (AICC), not dcc's; {chosen}.\n"
                "  For a DCU, install Hygon's build of Triton, or FlagTree with its hcu back end"
            )
        return UnavailableError(
            f"{self._triton}, in {sys.executable}, cannot compile any kernel for {self._target}:\n"
            f"    {cause}\n  {fix},\n  or set INFINI_JIT_PYTHON to a Python that has one."
        )

    def _compile_gpu(self, bound: Bound, passed: list[Item]) -> Binary:
        start = diagnostics.output_size()
        try:
            binary, stages = self._toolchain.compile(bound.call)
        except Exception as error:
            failure = self._failure(error, start)
            if not isinstance(error, triton_api.CompilationError):
                self._check_target()
            raise failure from None
        self._target_works = True
        declared = [size for item in passed for size in _parameter_sizes(item, binary)]
        actual = parameter_sizes(self._job.backend, stages, binary.image, binary.symbol)
        hidden = len(actual) - len(declared)
        unplaced = any(size for size, _ in binary.scratch[max(hidden, 0) :])
        if actual != declared + [8] * hidden or hidden > len(binary.scratch) or unplaced:
            raise self._interface.error(
                f"was compiled by {self._triton} with parameters of {actual} bytes, where "
                f"{declared} and up to two scratch pointers were expected.\n"
                "  This Triton's calling convention is not supported; use another release."
            )
        return dataclasses.replace(binary, scratch=binary.scratch[:hidden])
