"""The description of a job that is sent to the worker."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from .card import Facts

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
    kernel: str
    backend: str
    source: str = ""
    module: str = ""
    search_path: list[str] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    from_caller: list[str] = field(default_factory=list)
    do_not_specialize: list[str] = field(default_factory=list)
    no_autotune: bool = False
    tuning: Tuning | None = None
    environment: dict[str, str] = field(default_factory=dict)
    import_mode: str = ""  # "full", "lean", empty to try both, or DEFINITIONS.
    cards: dict[str, Facts] = field(default_factory=dict)  # By target. See card.py.
    toolkit_version: str = ""  # The version of CUDA or HIP, as PyTorch would report it.
    # Variables whose values are paths in the toolkit. Each is set only if its path exists.
    toolkit_environment: dict[str, str] = field(default_factory=dict)
    compiler: list[str] = field(default_factory=list)
    path_map: dict[str, str] = field(default_factory=dict)  # See path_map.py.

    # The build fills in these fields. A compile at run time uses them, and reads no project file.
    sources: dict[str, Source] | None = None
    entry_module: str = ""
    triton: str = ""
    closures: dict[str, str] = field(default_factory=dict)  # By target. See closure.py.

    @property
    def directories(self) -> list[str]:
        """The directories that have the project's files."""
        return self.search_path + [str(Path(self.source).parent)] * bool(self.source)

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Job":
        fields = json.loads(data)
        if fields["sources"] is not None:
            fields["sources"] = decode_sources(fields["sources"])
        fields["tuning"] = fields["tuning"] and Tuning(*fields["tuning"])
        return cls(**fields)


def decode_sources(sources: dict[str, tuple[str, str, list[str] | None]]) -> dict[str, Source]:
    return {name: Source(*source) for name, source in sources.items()}
