"""Takes a launcher's variants from the cache, or compiles them with one compiler per job slot."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace

from infini_build.errors import BuildError
from infini_build.launcher.build_cache import BuildCache
from infini_build.launcher.client import KernelError, UnfitError, Worker
from infini_build.launcher.codegen.source import Variant, worker_symbol
from infini_build.launcher.digests import digest, variant_digest
from infini_build.launcher.spec import Spec
from infini_build.launcher.variants.chooser import Wanted
from infini_build.model.description import Description
from infini_build.model.signature import split_signature
from infini_build.model.variables import DUMP_VARIABLE, compiler_variables


def _inputs_digest(spec: Spec, description: Description) -> str:
    return digest(
        # The rest of the kernel's file matters only for an architecture that the build did not
        # name.
        variant_digest(
            spec.job,
            [replace(description, closure=description.closure._replace(depends_on_target=False))],
        ),
        spec.job.encode().decode(),
        worker_symbol((spec.own_directory / "worker.zip").read_bytes()),
        compiler_variables(os.environ),
    )


def _cache_for(spec: Spec, report: Callable[[str], None]) -> BuildCache:
    if spec.use_cache:
        try:
            return BuildCache.of_user(report)
        except BuildError:
            pass  # The configure step has already printed the reason.
    return BuildCache(spec.own_directory / "cache", report)


class VariantCompiler:
    """Compiles the variants of one launcher for one architecture."""

    def __init__(
        self,
        spec: Spec,
        worker: Worker,
        description: Description,
        target: str,
        report: Callable[[str], None],
    ) -> None:
        self._spec, self._worker, self._target, self._report = spec, worker, target, report
        self._description = description
        self._cache = _cache_for(spec, report)
        self._inputs = _inputs_digest(spec, description)
        # A kernel may reject some configs, or some results of its heuristics. Triton never compiles
        # a config that a pruner removes, so such a config may fail with any error.
        # A trace lists every call that ARGUMENTS allows, and Python may reject some of them too.
        self._is_traced = bool(spec.traced_calls)
        self._refusal = KernelError if description.plan.pruned or self._is_traced else UnfitError

    def _digest(self, signature: str) -> str:
        return digest(self._inputs, self._target, signature)

    def _cached(self, signature: str) -> bytes | BuildError | None:
        found = None if os.environ.get(DUMP_VARIABLE) else self._cache.get(self._digest(signature))
        if found is None:
            return None
        return UnfitError(found.content.decode()) if "refused" in found.fields else found.content

    def _compile(self, signature: str, following: list[str], jobs: int) -> bytes | BuildError:
        name = {"kernel": self._spec.job.name, "key": f"{self._target} {signature}"}
        outcome: bytes | BuildError
        try:
            content = outcome = self._worker.compile(signature, following, jobs)
        except BuildError as error:
            if not isinstance(error, self._refusal):
                return error
            content, outcome, name = str(error).encode(), error, name | {"refused": "1"}
        # Do not cache a compile that found new inputs. A later build would skip the compile, and
        # would miss them.
        if not self._worker.has_learned():
            self._cache.put(self._digest(signature), content, **name)
        return outcome

    def _outcomes(
        self, signatures: list[str], hold: Callable[[int], int]
    ) -> Iterator[bytes | BuildError]:
        known = {signature: self._cached(signature) for signature in signatures}
        missing = [signature for signature, outcome in known.items() if outcome is None]
        targets = self._spec.device.targets
        total = len(signatures) * len(targets)
        for number, signature in enumerate(
            signatures, len(signatures) * targets.index(self._target) + 1
        ):
            if (outcome := known[signature]) is None:
                self._report(
                    f"{self._spec.job.name}: variant {number} of {total}, {total - number} left: "
                    f"[{signature}] for {self._target}"
                )
                missing.remove(signature)
                jobs = hold(1 + len(missing))
                outcome = known[signature] = self._compile(signature, missing[: 4 * jobs], jobs)
            yield outcome
        hold(1)
        self._cache.trim()

    def try_each(self, signatures: list[str], hold: Callable[[int], int]) -> list[bytes | None]:
        """Return None for a variant that does not compile."""
        outcomes = self._outcomes(signatures, hold)
        return [each if isinstance(each, bytes) else None for each in outcomes]

    def compile_all(self, wanted: list[Wanted], hold: Callable[[int], int]) -> list[Variant]:
        """`hold` is the function of `JobSlots.one`."""
        variants = []
        unfit: dict[str, list[BuildError]] = {}
        served = {""}
        outcomes = self._outcomes([signature for signature, _ in wanted], hold)
        for (signature, origin), outcome in zip(wanted, outcomes, strict=True):
            if isinstance(outcome, bytes):
                variants.append(Variant(self._target, signature, outcome))
                served.add(origin)
                continue
            added = ", which NO_JIT adds for unaligned sizes and addresses"
            why = f", for {origin}" if origin else added
            why = "" if signature in origin else why
            failure = BuildError(
                f"{outcome}\n  while compiling [{signature}] for {self._target}{why}"
            )
            has_others = self._is_traced or split_signature(signature)[1]
            if not isinstance(outcome, self._refusal) or not has_others:
                raise failure
            unfit.setdefault(origin, []).append(failure)
            self._report(f"{self._spec.job.name}: left out, since {str(outcome).splitlines()[0]}")
        for origin in sorted(unfit.keys() - served):
            first, *others = unfit[origin]
            if not others:
                raise first
            raise BuildError(
                f"{first}\n  The compiler rejected all {len(others) + 1} variants of that call, so "
                "the call could never run. Add a config that compiles."
            )
        return variants
