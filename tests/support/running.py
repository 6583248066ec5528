"""Runs commands, and builds projects."""

import functools
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
CHECKOUT = TESTS.parent
EXAMPLES = CHECKOUT / "examples"
PACKAGES = TESTS / "packages"
BIN = Path(sys.executable).parent

# CI's slower groups use these variables to choose another Triton, or a sanitizer.
JIT_PYTHON = os.environ.get("INFINI_JIT_PYTHON", sys.executable)
CXX_FLAGS = f"-Wall -Wextra -Werror {os.environ.get('CXXFLAGS', '')}"
# Put this prefix before a command to make file permissions apply to root too.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
# With this environment, Python imports infini_build from the working directory.
OTHER_COPY = {"PYTHONPATH": TESTS / "support/other_copy"}

_PREAMBLE = """\
cmake_minimum_required(VERSION 3.22)
project(demo CXX)
find_package(InfiniBuild CONFIG REQUIRED)
"""


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def words(self):
        """The output without line breaks, because CMake wraps its messages unpredictably."""
        return " ".join(self.text.split())

    @property
    def events(self):
        """What INFINI_JIT_LOG=1 printed, without the launcher's name and the target."""
        return re.findall(r"^infini-jit: \S+ (.*?)(?: for \w+)?$", self.err, re.MULTILINE)


def run(*command, env=None, clean=False, cwd=None, status=0):
    """Run a command, and check its exit status unless `status` is None.

    `env` adds to the environment, or replaces the environment if `clean` is true.
    """
    added = {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(
        [str(word) for word in command],
        env=added if clean else os.environ | added,
        # The default is not the checkout, so that no command writes there.
        cwd=cwd or os.environ.get("INFINI_TEST_DIRECTORY"),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        timeout=500,
    )
    result = Result(done.returncode, done.stdout, done.stderr)
    assert status in {None, result.status}, f"exit status {result.status}\n{result.text}"
    assert "Traceback (most recent call last)" not in result.text, result.text
    return result


def says(text, *parts):
    """Check a message for its cause and its names, so that the rest of its wording may change."""
    assert [part for part in parts if part not in text] == [], text
    return True


def infini_build(*arguments, **options):
    return run(sys.executable, "-m", "infini_build", *arguments, **options)


def build(source, directory, *arguments, step="build", **options):
    flags = [f"-DCMAKE_CXX_FLAGS={CXX_FLAGS}"]
    if "CALLER_FLAGS" in os.environ:
        flags.append(f"-DCMAKE_PROJECT_INCLUDE={TESTS}/support/caller_flags.cmake")
    return infini_build(step, source, "-B", directory, *flags, *arguments, **options)


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(textwrap.dedent(content), encoding="utf-8")
    return directory


def write_script(path, commands):
    write_files(path.parent, {path.name: f"#!/bin/sh\n{commands}\n"})
    path.chmod(0o755)
    return path


def write_project(directory, cmake="", files=None):
    """Write a project. The text in `cmake` starts on line 4 of its CMakeLists.txt."""
    lists = _PREAMBLE + textwrap.dedent(cmake).lstrip("\n")
    return write_files(directory, {"CMakeLists.txt": lists} | (files or {}))


def python_with(directory, *requirements):
    """Return the Python of a new environment that has only these packages."""
    python = directory / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", directory)
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-deps", "--no-compile", *requirements)
    return python


@functools.cache
def has_pytorch(python=JIT_PYTHON):
    return not run(python, "-c", "import sys; sys.stderr = None; import torch", status=None).status


@functools.cache
def triton_release():
    text = run(JIT_PYTHON, "-c", "import triton; print(triton.__version__)").out
    return tuple(map(int, text.split(".")[:2]))


def triton_directory():
    return Path(run(JIT_PYTHON, "-c", "import triton; print(*triton.__path__)").out.strip())
