"""Which Triton is installed, and where."""

import functools
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import triton

DIRECTORY = Path(triton.__file__).parent
RELEASE = str(triton.__version__)


def is_tritons(path: str | Path) -> bool:
    return Path(path).is_relative_to(DIRECTORY)


@functools.cache
def _distribution() -> Path | None:
    for pattern in ("*triton*.dist-info", "flagtree*.dist-info"):
        for info in sorted(DIRECTORY.parent.glob(pattern)):
            record = info / "RECORD"
            if record.is_file() and re.search(
                rb"^triton/__init__\.py,", record.read_bytes(), re.MULTILINE
            ):
                return info
    return None


def identity() -> str:
    """Include the distribution's name, because a fork has the same __version__ as upstream."""
    if info := _distribution():
        return info.name.removesuffix(".dist-info").replace("-", " ", 1)
    return f"triton {triton.__version__}"


def is_upstream() -> bool:
    """Also check the back ends, because a fork built from source may have a plain version."""
    plain = re.fullmatch(r"triton [\d.]+(\+git\w+)?", identity()) is not None
    return plain and triton.backends.backends.keys() <= {"amd", "nvidia"}


@functools.cache
def _recorded_hashes() -> list[bytes]:
    info = _distribution()
    record = (info / "RECORD").read_bytes() if info else b""
    return sorted(re.findall(rb"^triton/.*,sha256=.*", record, re.MULTILINE))


def build_hash(tools: Iterable[str]) -> str:
    """Distinguish builds of one release, because vendors ship a new build with each toolkit."""
    # Use the sizes, because these files are too large to read for every kernel.
    paths = [*sorted(DIRECTORY.glob("_C/*.so")), *map(Path, sorted(tools))]
    sizes = [path.stat().st_size for path in paths if path.is_file()]
    return hashlib.sha256(repr([_recorded_hashes(), sizes]).encode()).hexdigest()


@functools.cache
def compiler_files() -> list[Path]:
    """Return the files that affect Triton's output, and the RECORD file of the installation."""
    patterns = ["__init__.py", "_C/*.so", "runtime/jit.py", "compiler/*.py", "language/**/*.py"]
    patterns += ["backends/compiler.py", "backends/*/compiler.py", "backends/*/bin/ptxas*"]
    paths = sorted(path for pattern in patterns for path in DIRECTORY.glob(pattern))
    return paths + ([info / "RECORD"] if (info := _distribution()) else [])


@functools.cache
def sources_hash() -> str:
    """Detect an edit to Triton's installed Python files, which `build_hash` cannot detect."""
    sources = (path.read_bytes() for path in compiler_files() if path.suffix == ".py")
    return hashlib.sha256(b"\0".join(sources)).hexdigest()
