"""A kernel that is imported from its own package. A build describes, freezes and compiles it."""

import hashlib
import shutil

from ...model.description import Closure, Description
from ...model.inputs import FILE
from ...model.job import DEFINITIONS, Job
from ...model.signature import scalar_text
from ..closure.parts import KernelParts, freeze_kernel, freeze_pruner, freeze_whole
from ..cpu import build as cpu
from ..importing.entry import KernelImport
from ..importing.lean.placeholders import refusing_placeholders
from ..triton import installation
from ..triton.decorators import Autotune
from ..triton.options import Options
from ..triton.settings import changed_since
from .cmake_configs import CMakeConfigs
from .compiler import Kernel
from .hook_effects import check_dropped_tuner
from .plan import plan_notes


class ImportedKernel:
    @refusing_placeholders()
    def __init__(self, job: Job, target: str, imported: KernelImport) -> None:
        toolchain = imported.toolchain
        self._job, self._platform = job, toolchain.card.platform
        self._imported = imported
        self.reads = self._imported.reads
        depends_on_target = toolchain.card.was_asked
        changed = changed_since(imported.settings_before)
        kernel = self._imported.kernel
        decorated = kernel
        given = {*job.constants, *job.options, *job.from_caller}
        kernel = kernel._replace(
            layers=[
                layer.without(given) if isinstance(layer, Autotune) and layer.yields else layer
                for layer in kernel.layers
            ]
        )
        if job.tuning:
            named = self._imported.named_in_configs
            kernel = CMakeConfigs(job, kernel, Options(toolchain), named).apply(job.tuning)
        parts = KernelParts(kernel, self._imported.named_constants, {}, {}, changed)
        # Do this first, because translating a heuristic may fill its caches.
        is_compared = job.import_mode == DEFINITIONS or ":" in job.kernel
        self._whole = freeze_whole(parts).identity if is_compared else ""
        if (kept := job.configs) is not None:
            layers = [x.only(kept) if isinstance(x, Autotune) else x for x in kernel.layers]
            parts = parts._replace(kernel=kernel._replace(layers=layers))
        self.kernel = Kernel(job, target, toolchain, parts)
        if job.no_autotune:
            check_dropped_tuner(decorated, self.kernel.parameters)
        toolchain.card.was_asked = False
        self._plan = self.kernel.read_plan()
        tuner = self.kernel.parameters.tuner
        self.pruner = tuner.pruner if tuner else None
        if self.pruner:
            self.pruner = self.pruner._replace(
                objects=dict(parts.objects), constants=parts.named_constants
            )
        self.closure = Closure(
            freeze_kernel(parts),
            self.pruner and freeze_pruner(self.pruner),
            depends_on_target or toolchain.card.was_asked,
            {},
            self._plan.identity if self._plan.computed or self._plan.configs else "",
        )

    def knowledge(self) -> bytes:
        """Return a digest of what has been read so far. A compile may read more."""
        read = [
            *self._imported.sources,
            *self.reads.inputs,
            *sorted(self.reads.variables.difference(self.closure.kernel.variables)),
        ]
        return hashlib.sha256(repr(read).encode()).digest()

    def describe(self) -> Description:
        # Upstream Triton imports without error even if it cannot compile for the DCU. Report that
        # during the build, not later on a compute node.
        self.kernel.check_target()
        files = self.reads.contents() if self.closure.needs_import else {}
        job, parameters = self._job, self.kernel.parameters
        constants = {name: scalar_text(value) for name, value in parameters.constants.items()}
        programs = filter(None, map(shutil.which, self._platform.compiler_programs))
        return Description(
            path=parameters.place.path,
            line=parameters.place.line,
            arguments=parameters.arguments,
            constants={name: text for name, text in constants.items() if text is not None},
            plan=self._plan,
            sources=self._imported.sources,
            entry_module=self._imported.entry_module,
            import_mode=self._imported.import_mode,
            notes=[*self._imported.notes, *parameters.notes, *plan_notes(self._plan)],
            inputs=self.reads.inputs | dict.fromkeys(map(str, installation.compiler_files()), FILE),
            triton=installation.identity(),
            triton_release=installation.RELEASE,
            closure=self.closure._replace(files=files),
            whole=self._whole,
            compiler=installation.build_hash([*job.toolkit_environment.values(), *programs])
            + (cpu.compiler_version(job) if self._platform.is_cpu else ""),
            compiler_sources=installation.sources_hash(),
            has_enums=any("=" in name for name in parameters.objects.objects),
            first_releases_key=self.kernel.first_releases_key(),
        )
