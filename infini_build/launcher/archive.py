"""Packs the worker as a zip application, which any Python with Triton can run."""

import hashlib
import importlib.util
import io
import marshal
import zipfile
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from infini_build import files
from infini_build.worker.cpu import HEADERS

FOLDERS = ("worker", "platforms", "model")
_PACKAGE = "infini_jit_worker"
_CPU = f"{_PACKAGE}/worker/cpu"
# Every Python version must be able to parse this code, so that an old version prints the message.
_MAIN = f"""\
import sys
if sys.version_info < (3, 10):
    sys.exit("This is Python %d.%d. Compiling kernels needs 3.10 or later." % sys.version_info[:2])
from {_PACKAGE}.worker.server.serve import main
main()
"""


def _members() -> dict[str, bytes]:
    worker = files.PACKAGE / "worker"
    members = {"__main__.py": _MAIN.encode()}
    members[f"{_PACKAGE}/__init__.py"] = b""
    for path in sorted(path for name in FOLDERS for path in (files.PACKAGE / name).rglob("*.py")):
        members[f"{_PACKAGE}/{path.relative_to(files.PACKAGE)}"] = path.read_bytes()
    for name in HEADERS:
        places = (worker / "cpu" / name, files.NATIVE / "include/infini/rt/support" / name)
        members[f"{_CPU}/{name}"] = next(p for p in places if p.is_file()).read_bytes()
    return members


def cpu_translator() -> str:
    """Return a hash of our CPU translator. A GPU variant depends only on Triton's compiler."""
    parts = [data for name, data in _members().items() if name.startswith(f"{_CPU}/")]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _zipped(members: dict[str, bytes], compression: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return buffer.getvalue()


def worker_archive() -> bytes:
    """The same sources always produce the same bytes, so that nothing is rebuilt needlessly."""
    return _zipped(_members(), zipfile.ZIP_DEFLATED)


def _renamed(code: CodeType, file: str) -> CodeType:
    parts = (_renamed(part, file) if type(part) is CodeType else part for part in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(parts))


def with_bytecode(path: Path) -> bytes:
    """Return the archive that the build runs.

    Bytecode makes it start faster in this Python version.
    """
    members = _members()
    # PEP 552's header: the code is not checked against its source.
    header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    compiled = {}
    for name in members:
        source = files.PACKAGE / name.partition("/")[2]
        # The loader uses the bytecode that Python has cached.
        is_copy = source.suffix == ".py" and members[name]
        if is_copy and (code := SourceFileLoader(name, str(source)).get_code(name)):
            compiled[f"{name}c"] = header + marshal.dumps(_renamed(code, str(path / name)))
    return _zipped(members | compiled, zipfile.ZIP_STORED)
