"""Imports the kernel that a job names."""

import importlib
import sys
from types import ModuleType

from ...model.failures import KernelError, UnavailableError
from ...model.job import Job, Source
from ..triton.toolchain import Toolchain
from .attempt import attempt
from .failures import NO_CARD, explain_exception, explain_question, probes_hardware
from .lean import LeanImporter
from .listing_program import listing_the_target
from .lookup import as_kernel, files_imported_since, find_constants, find_object
from .pytorch import describe_target
from .schedule import UnloadableError
from .sources import ProjectImporter


class ImportedKernel:
    """Imports a kernel. A failure raises KernelError or UnavailableError, with the user's line."""

    _module: ModuleType
    _found: object
    # The CONSTANTS whose values name something in the kernel's module.
    named_constants: dict[str, object]
    # The values in CONFIGS that name something in the kernel's module, keyed by their text.
    named_in_configs: dict[str, object]
    import_mode: str  # The mode that worked.

    def __init__(self, job: Job, toolchain: Toolchain) -> None:
        self._job = job
        self._card = toolchain.card
        self._importer = ProjectImporter(job)
        self._modules_before = set(sys.modules)
        self.notes: list[str] = []  # Lines for the build's output.
        describe_target(self._card, job.toolkit_version)
        with listing_the_target(self._card):
            if job.import_mode:
                self._import(job.import_mode)
            elif failure := attempt(lambda: self._import("full")):
                self._fall_back(failure)
        self.kernel = as_kernel(self._found, self._module, job.kernel)
        self.entry_module = self._importer.entry_module

    def _fall_back(self, failure: KernelError | UnavailableError) -> None:
        cause = str(failure).partition("\n")[0]
        try:
            self._import("lean")
            as_kernel(self._found, self._module, self._job.kernel)
        except (KernelError, UnavailableError) as error:
            more = "" if str(error).startswith(cause) else f"\n  IMPORT lean fails too: {error}"
            raise type(failure)(f"{failure}{more}") from None
        self.notes.insert(
            0,
            "the kernel was imported lean (as with IMPORT lean), because the full import failed: "
            f"{cause}",
        )

    def _import(self, mode: str) -> None:
        self.import_mode = mode
        failure = None
        try:
            self._importer.install()
            lean = LeanImporter(self._importer) if mode == "lean" else None
            name = self._importer.entry_module
            self._module = lean.import_entry() if lean else importlib.import_module(name)
            self._found = find_object(self._module, self._job.kernel)
            self.named_constants = find_constants(self._module, self._job.constants, "CONSTANTS")
            configs = self._job.tuning.configs if self._job.tuning else []
            texts = {text: text for config in configs for text in config.values()}
            self.named_in_configs = find_constants(self._module, texts, "CONFIGS")
            if lean:
                lean.finish([self._found, self.named_constants, self.named_in_configs])
                self.notes += lean.notes
        except UnloadableError as error:
            failure = _explained(error.cause)
        except (Exception, SystemExit) as error:
            failure = _explained(error)
        # After a read of an unknown fact of the card, the rest of the import depends on a guess.
        if self._card.unanswered:
            failure = KernelError(explain_question(self._card.unanswered[0]))
        if failure:
            raise failure

    @property
    def sources(self) -> dict[str, Source]:
        """The project's modules that have been imported so far."""
        return self._importer.sources

    def dependencies(self) -> list[str]:
        """Every file that has been imported so far."""
        return files_imported_since(self._modules_before)


def _explained(error: BaseException) -> Exception:
    if type(error) is KernelError:
        return error
    message = explain_exception(error)
    if isinstance(error, ImportError):
        return UnavailableError(
            f"{message}\n"
            f"  Check the imported name, or install the package for {sys.executable} "
            "(INFINI_JIT_PYTHON selects this Python)."
        )
    if probes_hardware(message.partition(": ")[2]):
        message += f"\n  {NO_CARD}"
    return KernelError(message)
