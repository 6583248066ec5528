"""The description of a job that is sent to the worker."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .card import Facts
from .operator import OperatorCall

# The import mode with which `record` reads a kernel. The project's modules only define things.
DEFINITIONS = "definitions"


class Source(NamedTuple):
    """One of the project's modules, as the build read it."""

    path: str
    text: str
    package_path: list[str] | None


class Tuning(NamedTuple):
    """The tuning settings that the CMake call gives instead of @triton.autotune."""

    configs: list[dict[str, str]]
    keys: list[str]
    reset: list[str]
    restore: list[str]


@dataclass(frozen=True)
class Job:
    """A kernel, and everything that affects its code except the target and the signature."""

    name: str
    # The kernel, or an operator's function. It is empty for a job that only imports. For a kernel
    # that an operator launches, it is module:name, and the job's own module is the operator's.
    kernel: str
    device: str  # The name of a platform.
    source: str = ""
    module: str = ""
    search_path: list[str] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    from_caller: list[str] = field(default_factory=list)
    do_not_specialize: list[str] = field(default_factory=list)
    no_autotune: bool = False
    overlap: bool = False
    tuning: Tuning | None = None
    # The positions of the decorator's configs to use, if a trace has already run the pruner.
    configs: list[int] | None = None
    operator: OperatorCall | None = None
    environment: dict[str, str] = field(default_factory=dict)
    import_mode: str = ""  # "full", "lean", empty to try both, or DEFINITIONS.
    cards: dict[str, Facts] = field(default_factory=dict)  # By target. See card.py.
    toolkit_version: str = ""  # The version of CUDA or HIP, as PyTorch would report it.
    # Variables whose values are paths in the toolkit. Each is set only if its path exists.
    toolkit_environment: dict[str, str] = field(default_factory=dict)
    compiler: list[str] = field(default_factory=list)
    path_map: dict[str, str] = field(default_factory=dict)  # See path_map.py.

    @property
    def directories(self) -> list[str]:
        """The directories that have the project's files."""
        return self.search_path + [str(Path(self.source).parent)] * bool(self.source)

    def without_kernel(self) -> "Job":
        """Return a job that is equal for all kernels whose module is imported in the same way."""
        return replace(
            self,
            name="",
            kernel="",
            constants={},
            options={},
            from_caller=[],
            do_not_specialize=[],
            no_autotune=False,
            overlap=False,
            tuning=None,
            configs=None,
            operator=None,
        )

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()


@dataclass(frozen=True, kw_only=True)
class EmbeddedJob(Job):
    """The job that a program contains. A compile at run time reads no file of the project."""

    sources: dict[str, Source]
    entry_module: str
    triton: str
    closures: dict[str, str]  # By target. See Closure.


def decode_job(data: bytes) -> Job:
    fields = json.loads(data.rstrip(b"\0"))
    fields["tuning"] = fields["tuning"] and Tuning(*fields["tuning"])
    fields["operator"] = fields["operator"] and OperatorCall.decode(fields["operator"])
    if "closures" in fields:
        return EmbeddedJob(**fields | {"sources": decode_sources(fields["sources"])})
    return Job(**fields)


def decode_sources(sources: dict[str, tuple[str, str, list[str] | None]]) -> dict[str, Source]:
    return {name: Source(*source) for name, source in sources.items()}
