"""Borrows free job slots, so that one build step can run more compilers.

`hold(wanted)` acquires or releases slots without waiting. It returns the number that the step has
borrowed, which is at most `wanted`.
"""

import contextlib
import fcntl
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

from infini_build import files

JOBS_VARIABLE = "CMAKE_BUILD_PARALLEL_LEVEL"


def usable_cores(quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """A container may see all of the machine's cores, but have the time of only a few."""
    cores = len(os.sched_getaffinity(0))
    times = re.match(r"(\d+) (\d+)", files.read_text(quota))
    return min(cores, math.ceil(int(times[1]) / int(times[2]))) if times else cores


def job_limit() -> int:
    given = os.environ.get(JOBS_VARIABLE, "")
    return int(given) if given.isdecimal() else usable_cores()


class _Jobserver:
    """The protocol of GNU Make and Ninja: a pipe holds one byte for each free slot."""

    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self._tokens = b""

    def hold(self, wanted: int) -> int:
        if wanted > len(self._tokens):
            with contextlib.suppress(BlockingIOError):
                self._tokens += os.read(self._pipe, wanted - len(self._tokens))
        elif wanted < len(self._tokens):
            os.write(self._pipe, self._tokens[wanted:])
            self._tokens = self._tokens[:wanted]
        return len(self._tokens)


class _Pool:
    """A fixed number of slots that a build's steps share. Each slot is a lock on a file."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(exist_ok=True)
        self._slots = [directory / str(number) for number in range(job_limit())]
        self._locks: list[int] = []

    def hold(self, wanted: int) -> int:
        # A step that borrows also takes a slot for its own compiler.
        needed = wanted + 1 if wanted else 0
        while len(self._locks) > needed:
            os.close(self._locks.pop())
        for slot in self._slots:
            if len(self._locks) < needed:
                lock = os.open(slot, os.O_RDWR | os.O_CREAT, 0o666)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._locks.append(lock)
                except OSError:
                    os.close(lock)
        return max(len(self._locks) - 1, 0)


JobSlots = _Jobserver | _Pool


def _jobserver() -> _Jobserver | None:
    named = re.findall(r"--jobserver-(?:auth|fds)=(\S+)", os.environ.get("MAKEFLAGS", ""))
    if not named:
        return None
    # Make's own descriptor may block, so we open the pipe again.
    kind, _, place = named[-1].partition(":")
    pipe = Path(place if kind == "fifo" else f"/proc/self/fd/{kind.partition(',')[0]}")
    with contextlib.suppress(OSError):
        if pipe.is_fifo():
            return _Jobserver(os.open(pipe, os.O_RDWR | os.O_NONBLOCK))
    return None


@contextlib.contextmanager
def borrowing(directory: Path) -> Iterator[JobSlots]:
    """All the steps of one build must pass the same `directory`."""
    slots = _jobserver() or _Pool(directory)
    try:
        yield slots
    finally:
        slots.hold(0)
