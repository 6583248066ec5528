"""Shares the build's job slots between the compilers of one build step.

The step has one slot of its own, and borrows the others. A lender's `hold(wanted)` acquires or
releases slots without waiting. It returns the number that the step has borrowed.
"""

import contextlib
import fcntl
import math
import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from infini_build import files
from infini_build.model.protocol import MOST_COMPILERS

JOBS_VARIABLE = "CMAKE_BUILD_PARALLEL_LEVEL"
_POLL_SECONDS = 0.05


def usable_cores(quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """A container may see all of the machine's cores, but have the time of only a few."""
    cores = len(os.sched_getaffinity(0))
    times = re.match(r"(\d+) (\d+)", files.read_text(quota))
    return min(cores, math.ceil(int(times[1]) / int(times[2]))) if times else cores


def job_limit() -> int:
    given = os.environ.get(JOBS_VARIABLE, "")
    return int(given) if given.isdecimal() and int(given) else usable_cores()


def most_compilers() -> int:
    return min(usable_cores(), MOST_COMPILERS)


def threads() -> int:
    return min(job_limit(), most_compilers())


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


class JobSlots:
    def __init__(self, directory: Path) -> None:
        """All the steps of one build must pass the same `directory`."""
        self._lender = _jobserver() or _Pool(directory)
        self._most = most_compilers()
        self._held: dict[object, int] = {}
        self._changed = threading.Condition()

    def _hold(self, holder: object, wanted: int) -> int:
        with self._changed:
            before = self._held.pop(holder, 0)
            others = sum(self._held.values())
            total = 1 + self._lender.hold(max(min(others + wanted, self._most) - 1, 0))
            if held := min(wanted, total - others):
                self._held[holder] = held
            if held < before:
                self._changed.notify_all()
            return held

    @contextlib.contextmanager
    def one(self) -> Iterator[Callable[[int], int]]:
        """Wait for a slot. Yield a function that asks for n slots, and returns how many it got."""
        holder = object()
        with self._changed:
            while not self._hold(holder, 1):
                self._changed.wait(_POLL_SECONDS)
        try:
            yield lambda wanted: self._hold(holder, wanted)
        finally:
            self._hold(holder, 0)
