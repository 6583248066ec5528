"""A kernel in a running program.

The kernel is rebuilt from its closure, or imported if the closure cannot be used.
"""

import sys

from ...model import cache_file
from ...model.description import Closure, Frozen
from ...model.failures import UnavailableError
from ...model.job import EmbeddedJob
from ..closure.parts import thaw_kernel, thaw_pruner
from ..importing.entry import KernelImport
from ..triton.toolchain import Toolchain
from .compiler import Kernel
from .imported_kernel import ImportedKernel


class EmbeddedKernel:
    def __init__(self, job: EmbeddedJob, target: str, toolchain: Toolchain) -> None:
        self._job, self._target, self._toolchain = job, target, toolchain
        # An architecture that the build did not name uses the first architecture's closure.
        self._built = Closure.decode(job.closures.get(target) or next(iter(job.closures.values())))
        self._for_another_card = target not in job.closures and self._built.depends_on_target
        self._imported: ImportedKernel | None = None
        if self._is_usable(self._built.kernel):
            self.kernel = Kernel(job, target, toolchain, thaw_kernel(self._built.kernel))
        else:
            imported = self._import()
            self._refuse_if_changed(self._built.kernel, imported.closure.kernel)
            self.kernel = imported.kernel
            if self._for_another_card and imported.closure.plan != self._built.plan:
                raise imported.kernel.parameters.error(
                    f"has other heuristics or configs for {target} than for "
                    f"{next(iter(job.closures))}, and the build did not name {target}.\n"
                    f"  Add {target} to INFINI_ARCHITECTURES, and build again."
                )
        self._at_first = self._imported.knowledge() if self._imported else b""

    def _is_usable(self, frozen: Frozen) -> bool:
        return bool(frozen.text) and not self._for_another_card

    def _import(self) -> ImportedKernel:
        self._imported = self._imported or ImportedKernel(
            self._job, self._target, KernelImport(self._job, self._toolchain)
        )
        return self._imported

    def _refuse_if_changed(self, built: Frozen, found: Frozen | None) -> None:
        # For a different architecture the values may differ, but the files must be the same.
        is_same = found and (found.identity == built.identity or self._for_another_card)
        now, then = self._import().reads.contents(), self._built.files
        changed = [name for name in now if now[name] != then.get(name, now[name])]
        if is_same and not changed:
            return
        what = changed[0] if changed else "a package or an environment variable"
        raise UnavailableError(
            f"in {sys.executable}, {self._job.kernel} is not the kernel that was built: the "
            f"kernel reads {what}, which has changed since the build.\n"
            "  Build the program again, or give the variable a fixed value with ENVIRONMENT."
        )

    def compile(self, signature: str, key: str) -> bytes:
        variant = self.kernel.compile(signature, key)
        if self._is_usable(self._built.kernel):
            return variant
        imported = self._import()
        self._refuse_if_changed(self._built.kernel, imported.closure.kernel)
        is_covered = imported.reads.contents().keys() <= self._built.files.keys()
        if is_covered and imported.knowledge() == self._at_first:
            return variant
        # The cache key does not cover all that was read. With another key, no run reuses the file.
        header = cache_file.read("variant", variant)
        assert header
        return cache_file.write("variant", header.fields | {"key": "none"}, header.content)

    def prune(self, call: str) -> str:
        built = self._built.pruner
        if built is None:
            return ""
        if self._is_usable(built):
            return self.kernel.prune(thaw_pruner(built), call)
        imported = self._import()
        self._refuse_if_changed(built, imported.closure.pruner)
        return imported.kernel.prune(imported.pruner, call) if imported.pruner else ""
