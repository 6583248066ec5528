"""A kernel that is imported from its own package. A build describes, freezes and compiles it."""

import hashlib
import re

from ..model.description import Closure, Description
from ..model.failures import KernelError
from ..model.job import Job
from ..model.signature import scalar_text, split_items
from .closure import KernelParts, freeze_kernel, freeze_pruner, thaw_kernel, thaw_pruner
from .cpu import build as cpu
from .given_tuner import GivenTuner
from .importing.entry import ImportedKernel
from .kernel import Kernel
from .probe import guess_signature
from .process import in_child
from .triton import installation
from .triton.options import Options
from .triton.settings import changed_since, read_settings
from .triton.toolchain import Toolchain

# The time limit for a guessed signature, which may make Triton unroll a loop forever.
_PROBE_SECONDS = 20
# The time limit for a signature that has just compiled. Only a hang takes this long.
_CHECK_SECONDS = 120


def _ir_or_failure(kernel: Kernel, signature: str) -> str:
    try:
        return kernel.first_ir(signature)
    except KernelError as error:
        # Keep only the cause. When a function has two copies, the location may come from either.
        return "failure: " + re.sub(r".*?:\d+: ", "", str(error).partition("\n")[0], count=1)


class OriginalKernel:
    def __init__(self, job: Job, target: str, toolchain: Toolchain) -> None:
        self._job, self._target, self._toolchain = job, target, toolchain
        before = read_settings()
        self._imported = ImportedKernel(job, toolchain)
        depends_on_target = toolchain.card.was_asked
        changed = changed_since(before)
        kernel = self._imported.kernel
        if job.tuning:
            named = self._imported.named_in_configs
            kernel = GivenTuner(job, kernel, Options(toolchain), named).apply(job.tuning)
        parts = KernelParts(kernel, self._imported.named_constants, {}, {}, changed)
        self.kernel = Kernel(job, target, toolchain, parts)
        self._plan = self.kernel.read_plan()
        tuner = self.kernel.parameters.tuner
        self.pruner = tuner.pruner if tuner and len(self._plan.configs) > 1 else None
        self.closure = Closure(
            freeze_kernel(parts), self.pruner and freeze_pruner(self.pruner), depends_on_target
        )
        self._checked: set[tuple[str, ...]] = set()

    def _guess(self) -> str:
        text = self._imported.kernel.function.text
        return guess_signature(text, self.kernel.parameters.arguments, self._plan)

    def probe(self) -> str:
        """Return the first IR for a guessed signature, or a line that starts with "failure"."""
        found = in_child(lambda: _ir_or_failure(self.kernel, self._guess()), _PROBE_SECONDS)
        return found or "failure: the front end crashed, or took too long"

    def _compare(self, signature: str) -> str:
        """Return "same", or how the thawed copy differs. Thawing changes this process's state."""
        wanted = _ir_or_failure(self.kernel, signature)
        try:
            parts = thaw_kernel(self.closure.kernel)
            copy = Kernel(self._job, self._target, self._toolchain, parts)
            if self.closure.pruner and self.closure.pruner.text:
                thaw_pruner(self.closure.pruner)
        except Exception as error:
            return f"rebuilding a copy of the kernel failed ({type(error).__name__}: {error})"
        same = _ir_or_failure(copy, signature) == wanted
        return "same" if same else "a rebuilt copy of the kernel produces different Triton IR"

    def _check_closure(self, signature: str, *, guessed: bool = False) -> None:
        """Drop the closure if it fails the check. The program then imports the kernel."""
        if not self.closure.kernel.text:
            return
        seconds = _PROBE_SECONDS if guessed else _CHECK_SECONDS
        verdict = in_child(lambda: self._compare(signature), seconds)
        verdict = verdict or (
            "same" if guessed else "the check of a rebuilt copy crashed or took too long"
        )
        if verdict != "same":
            kernel, pruner, _ = self.closure
            self.closure = self.closure._replace(
                kernel=kernel._replace(text="", obstacle=verdict),
                pruner=pruner and pruner._replace(text=""),
            )

    def compile(self, signature: str, key: str) -> bytes:
        variant = self.kernel.compile(signature, key)
        # Constants decide which branches Triton reads, so check once for each set of constants.
        kinds = ("*", "i32", "i64")
        constants = tuple(item for item in split_items(signature) if not item.startswith(kinds))
        if constants not in self._checked:
            self._checked.add(constants)
            self._check_closure(signature)
        return variant

    def knowledge(self) -> bytes:
        """Return a digest of the parts of the description that a compile can change."""
        parts = [self.closure.kernel.obstacle, *self._imported.sources]
        # A usable closure already contains everything that the kernel reads.
        if not self.closure.kernel.text:
            parts += self._imported.dependencies()
        return hashlib.sha256(repr(parts).encode()).digest()

    def describe(self, *, check: bool) -> Description:
        """With `check`, the closure is first checked for a guessed signature."""
        # Upstream Triton imports without error even if it cannot compile for the DCU. Report that
        # during the build, not later on a compute node.
        self.kernel.check_target()
        if check:
            self._check_closure(self._guess(), guessed=True)
        job, parameters = self._job, self.kernel.parameters
        constants = {name: scalar_text(value) for name, value in parameters.constants.items()}
        return Description(
            path=parameters.place.path,
            line=parameters.place.line,
            arguments=parameters.arguments,
            constants={name: text for name, text in constants.items() if text is not None},
            plan=self._plan,
            sources=self._imported.sources,
            entry_module=self._imported.entry_module,
            import_mode=self._imported.import_mode,
            notes=[*self._imported.notes, *parameters.notes],
            dependencies=sorted(
                {*self._imported.dependencies(), *map(str, installation.compiler_files())}
            ),
            triton=installation.identity(),
            closure=self.closure,
            compiler=installation.build_hash(job.toolkit_environment.values())
            + (cpu.compiler_version(job) if job.backend == "cpu" else ""),
            compiler_sources=installation.sources_hash(),
            first_releases_key=self.kernel.first_releases_key(),
        )
