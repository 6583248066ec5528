"""Imports the kernel that a job names."""

import gc
import importlib
import sys
from collections.abc import Callable
from types import ModuleType

from ...model.failures import KernelError, UnavailableError
from ...model.job import DEFINITIONS, Job, Source
from ..processes.forking import attempt
from ..simulated_card.listing_program import listing_the_target
from ..simulated_card.pytorch import describe_target, require_pytorch
from ..simulated_card.vllm import choose_vllms_platform
from ..triton.decorators import DecoratedKernel
from ..triton.settings import read_settings
from ..triton.toolchain import Toolchain
from .lean.placeholders import refusing_placeholders
from .lean.statements import LeanImport, Lessons
from .lookup import find_constants, find_function, find_kernel
from .modules.failures import explain_import, explain_question
from .modules.reads import Reads
from .modules.sources import ProjectImporter

_Failure = KernelError | UnavailableError


class KernelImport:
    """Imports a kernel. A failure raises KernelError or UnavailableError, with the user's line.

    For a job with no kernel, only the module is imported, and `go_on` does the rest.
    """

    module: ModuleType
    kernel: DecoratedKernel
    function: object  # Instead of the kernel, for an operator.
    # The CONSTANTS whose values name something in the kernel's module.
    named_constants: dict[str, object]
    # The values in CONFIGS that name something in the kernel's module, keyed by their text.
    named_in_configs: dict[str, object]
    import_mode: str  # The mode that worked.

    def __init__(self, job: Job, toolchain: Toolchain) -> None:
        self._job = job
        self.toolchain, self._card = toolchain, toolchain.card
        self.settings_before = read_settings()
        self._lean: LeanImport | None = None
        self._importer = ProjectImporter(job)
        self.notes: list[str] = []  # Lines for the build's output.
        # A large import makes millions of objects, which the collector would scan again and again.
        gc.set_threshold(500_000)
        describe_target(self._card, job.toolkit_version)
        with listing_the_target(self._card):
            self.reads = Reads(job)
            failure = self._import_in_any_mode()
        if failure:
            raise failure

    def go_on(self, job: Job) -> None:
        """Continue with a module inside the imported package, or with a kernel."""
        self._job = job
        self._importer.entry_module = job.module or self.entry_module
        with listing_the_target(self._card):
            failure = self._failure_of(self._find)
        if failure or (self._lean and self._lean.must_restart):
            raise failure or KernelError("The lean import must start again.")

    def _import_in_any_mode(self) -> _Failure | None:
        if self._job.import_mode == "full":
            return self._import(None)
        if self._job.import_mode:
            return self._import_lean()
        if (failure := attempt(lambda: self._import(None))) is None:
            return None
        cause = str(failure).partition("\n")[0]
        if error := self._import_lean():
            if str(error).startswith(cause):
                return error
            return type(failure)(f"{failure}\n  IMPORT lean fails too: {error}")
        self.notes.append(
            "the kernel was imported lean (as with IMPORT lean), because the full import failed: "
            f"{cause}"
        )
        return None

    def _import_lean(self) -> _Failure | None:
        outcome: _Failure | Lessons | None = Lessons(frozenset(), {})
        while isinstance(outcome, Lessons):
            outcome = attempt(lambda lessons=outcome: self._try_lean(lessons))  # type: ignore[misc]
        return outcome

    def _try_lean(self, lessons: Lessons) -> _Failure | Lessons | None:
        job = self._job
        lean = LeanImport(
            lessons, self._card, job.directories, no_work=job.import_mode == DEFINITIONS
        )
        failure = self._import(lean)
        # A build that must avoid the skipped statements needs IMPORT lean.
        self.import_mode = "lean" if lean.has_skipped or job.import_mode != DEFINITIONS else ""
        return lean.lessons if lean.must_restart else failure

    def _import(self, lean: LeanImport | None) -> _Failure | None:
        self.import_mode, self._lean = "full", lean
        return self._failure_of(self._prepare) or self._failure_of(self._find)

    def _prepare(self) -> None:
        importer = self._importer
        importer.install()
        choose_vllms_platform(self._card)
        sys.meta_path.insert(0, self.reads)
        if lean := self._lean:
            importer.run = lean.run
            importer.packages = {self.entry_module.partition(".")[0], *lean.lessons.packages}

    def _find(self) -> None:
        job, module = self._job, importlib.import_module(self.entry_module)
        if not job.kernel:
            return
        owner, _, name = job.kernel.rpartition(":")
        self.module = module = importlib.import_module(owner) if owner else module
        if job.operator:
            require_pytorch()
        if self._lean:
            self._lean.finish()
        if job.operator:
            self.function = find_function(module, name)
        else:
            self.kernel = find_kernel(module, name)
        self.named_constants = find_constants(module, job.constants, "CONSTANTS")
        configs = job.tuning.configs if job.tuning else []
        texts = {text: text for config in configs for text in config.values()}
        self.named_in_configs = find_constants(module, texts, "CONFIGS")

    def _failure_of(self, work: Callable[[], None]) -> _Failure | None:
        failure = None
        try:
            with refusing_placeholders():
                work()
        except (KernelError, UnavailableError) as error:
            failure = (
                error if type(error) in {KernelError, UnavailableError} else explain_import(error)
            )
        except (Exception, SystemExit) as error:
            failure = explain_import(error)
        # After a read of an unknown fact of the card, the rest of the import depends on a guess.
        if self._card.unanswered:
            failure = KernelError(explain_question(self._card.unanswered[0]))
        return failure

    @property
    def entry_module(self) -> str:
        return self._importer.entry_module

    @property
    def sources(self) -> dict[str, Source]:
        """The project's modules that have been imported so far."""
        return self._importer.sources
