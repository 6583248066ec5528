"""Compiles translated C++ with the user's compiler."""

import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from importlib import resources
from pathlib import Path

from ...model import debugging, machines
from ...model.cache_file import Binary
from ...model.failures import ToolError, UnavailableError
from ...model.job import EmbeddedJob, Job
from . import HEADERS
from .core import ir
from .translate import SYMBOL, translate

# No -march: binaries are shipped, and caches are shared between machines.
_FLAGS = (
    "-std=c++17", "-O3", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-w",
    # Triton's integers wrap, and its pointers may be null or of any type.
    "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks",
    "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math",
    # Every loop has a fixed length. Unrolling all of them would triple some compile times.
    "--param=max-completely-peel-times=3",
)  # fmt: skip
_DEBUG_FLAGS = ("-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
_ROOT_FLAGS = ("--sysroot=", "--gcc-toolchain=", "--gcc-install-dir=")


@functools.cache
def _starts(*command: str) -> bool:
    return _run([*command, "--version"]).returncode == 0


def _compiler(job: Job) -> list[str]:
    """Prefer the compiler that the build used, if it and its sysroot still exist, and it works."""
    roots = [word.partition("=")[2] for word in job.compiler if word.startswith(_ROOT_FLAGS)]
    moved = isinstance(job, EmbeddedJob) and not all(Path(root).exists() for root in roots)
    candidates = [
        [] if moved else job.compiler,
        shlex.split(os.environ.get("CXX", "")),
        ["c++"],
        ["g++"],
        ["clang++"],
    ]
    for command in candidates:
        program = shutil.which(command[0]) if command else None
        # A package manager's wrapper may work only during that manager's build.
        if program and (not isinstance(job, EmbeddedJob) or _starts(program, *command[1:])):
            return [program, *command[1:]]
    raise UnavailableError(
        "compiling for the CPU needs a C++ compiler, but none was found.\n"
        "  Install a C++ compiler, or set CXX to its path."
    )


def _run(command: list[str], directory: str | None = None) -> subprocess.CompletedProcess[str]:
    # A compiler finds its assembler and linker on PATH, which a service may not have.
    path = os.environ.get("PATH") or os.pathsep.join([str(Path(command[0]).parent), os.defpath])
    return subprocess.run(
        command,
        cwd=directory,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def compiler_version(job: Job) -> str:
    return _run([*_compiler(job), "--version"]).stdout.partition("\n")[0]


def to_cpp(generic_ir: str, job: Job, library: Path) -> str:
    return translate(ir.parse(generic_ir), library, job)


def build(source: str, job: Job, target: str) -> Binary:
    compiler = [word for word in _compiler(job) if word != debugging.EXACT_LINES]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        if debugging.DEBUG in compiler:
            compiler += [*_DEBUG_FLAGS, f"-fdebug-prefix-map={Path(directory).resolve()}=."]
        for name in HEADERS:
            Path(directory, name).write_bytes((resources.files(__package__) / name).read_bytes())
        Path(directory, "kernel.cc").write_text(source, encoding="utf-8")
        result = _run([*compiler, *_FLAGS, "kernel.cc", "-o", "kernel.so"], directory)
        if result.returncode != 0:
            raise ToolError(
                f"{compiler[0]} could not compile {job.kernel} for the CPU:\n{result.stdout[:2000]}"
            ) from subprocess.CalledProcessError(result.returncode, compiler[0])
        image = Path(directory, "kernel.so").read_bytes()
    machine = machines.machine_of(image)
    if machine != (target if target in machines.MACHINES else ""):
        raise UnavailableError(
            f"{compiler[0]} compiles for {machine or 'another machine'}, but the program is for "
            f"{target}.\n  "
            + (
                f"Set CXX to a compiler for {target}."
                if isinstance(job, EmbeddedJob)
                else machines.FIX
            )
        )
    return Binary(image, SYMBOL)
