"""The types and functions that all searches for a toolkit share."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from infini_build.toolkits.host import Host

T = TypeVar("T")


@dataclass(frozen=True)
class Compiler:
    """How CMake must call a toolkit's compiler for device sources."""

    path: Path
    cmake_architectures: list[str]
    flags: list[str] = field(default_factory=list)  # Quoted for a shell.
    large_blocks_flag: str = ""  # Allows 1,024 threads per block, if that is not the default.
    # Directories that CMake must search while it enables the language, by environment variable.
    search_paths: dict[str, list[Path]] = field(default_factory=dict)


@dataclass(frozen=True)
class Toolkit:
    """Everything that a build needs to know about a platform's toolkit."""

    root: Path
    version: str
    api: str  # The name of the platform's API table that matches this toolkit.
    include_directories: list[Path]
    libraries: list[Path]
    # Linked only into programs that call them.
    optional_libraries: list[Path] = field(default_factory=list)
    # The directories of every library that the libraries above need, directly or indirectly.
    run_path: list[Path] = field(default_factory=list)
    # Whether the run path must override LD_LIBRARY_PATH and apply to indirect libraries.
    strong_run_path: bool = False
    # What a shell needs to use the toolkit's own programs.
    environment: dict[str, Path] = field(default_factory=dict)
    program_path: list[Path] = field(default_factory=list)
    # Prefixes of the vendor's CMake packages.
    package_path: list[Path] = field(default_factory=list)
    device_compiler: Path | None = None  # For .cu sources.
    # The architectures that the toolkit can build for. Empty if the toolkit does not list them.
    known_architectures: list[str] = field(default_factory=list)
    # What the toolkit's Triton needs.
    triton_environment: dict[str, Path] = field(default_factory=dict)
    triton_library_path: list[Path] = field(default_factory=list)
    # The name, for dlopen, of the library that reports a card's real architecture.
    target_library: str = ""
    api_version: str = ""  # Set if it differs from `version`, as HIP's version differs from DTK's.

    def no_nvcc(self) -> str:
        return (
            f"The toolkit in {self.root} has no nvcc.\n"
            "  Install the toolkit's compiler, or choose another toolkit."
        )


class Candidate(NamedTuple):
    path: Path
    origin: str  # Such as "ROCM_PATH" or "a usual place".


class Rejection(NamedTuple):
    candidate: Candidate
    reason: str

    def __str__(self) -> str:
        return f"{self.candidate.path} ({self.candidate.origin}): {self.reason}"


@dataclass(frozen=True)
class Search(Generic[T]):
    found: T | None
    origin: str = ""
    rejected: list[Rejection] = field(default_factory=list)


USUAL_PLACE = "a usual place"
EARLIER_CHOICE = "this build's earlier choice"


def candidates_in_order(
    host: Host, variables: Sequence[str], earlier: Path | None, guesses: Iterable[Candidate]
) -> Iterator[Candidate]:
    """If one of `variables` is set, the first such variable is the only candidate.

    "NAME/inside" means the directory `inside` under the value of NAME.
    """
    for name, _, inside in (variable.partition("/") for variable in variables):
        if given := host.setting(name):
            yield Candidate(given_path(given) / inside, name)
            return
    if earlier:
        yield Candidate(earlier, EARLIER_CHOICE)
    yield from guesses


def first_usable(
    candidates: Iterable[Candidate], inspect: Callable[[Path], "T | str"]
) -> Search[T]:
    """`inspect` returns a toolkit, or the reason why a directory is not a toolkit."""
    rejected: list[Rejection] = []
    for candidate in candidates:
        if any(candidate.path == rejection.candidate.path for rejection in rejected):
            continue
        try:
            result = (
                inspect(candidate.path) if candidate.path.is_dir() else "there is no such directory"
            )
        except OSError as error:
            result = f"it cannot be read ({error.strerror})"
        if not isinstance(result, str):
            return Search(result, candidate.origin, rejected)
        rejected.append(Rejection(candidate, result))
    return Search(None, "", rejected)


def given_path(text: str) -> Path:
    """Make a path absolute. Keep symbolic links, as Hygon's Triton depends on the path /opt/dtk."""
    return Path(os.path.abspath(os.path.expanduser(text.strip())))  # noqa: PTH100, PTH111


def numbers(text: str) -> tuple[int, ...]:
    """Return a sort key that puts versions in numerical order."""
    return tuple(int(number) for number in re.findall(r"\d+", text))


def find_library(name: str, directories: Iterable[Path]) -> Path | None:
    """Find libNAME.so, or else libNAME.so.N, because toolkits often do not have the first name."""
    for directory in directories:
        matches = [path for path in directory.glob(f"lib{name}.so*") if path.is_file()]
        if matches:
            return min(matches, key=lambda path: (len(path.name), path.name))
    return None
