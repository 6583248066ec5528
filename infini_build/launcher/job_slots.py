"""Borrows job slots that the build tool is not using, so that one step can run more compilers."""

import contextlib
import fcntl
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol


class JobSlots(Protocol):
    def hold(self, wanted: int) -> int:
        """Acquire or release slots without waiting. Return the number held, at most `wanted`."""


class _NoSlots:
    def hold(self, wanted: int) -> int:
        return 0


class _Jobserver:
    """GNU Make's protocol: a pipe holds one byte for each free slot."""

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


def _parent_of(process: Path) -> str:
    """Return the id of the parent process, or an empty string if the process has exited."""
    try:
        return (process / "stat").read_bytes().rpartition(b")")[2].split()[1].decode()
    except (OSError, IndexError):
        return ""


class _NinjasSlots:
    """Ninja has no jobserver, so we count its jobs. Our steps claim free slots with file locks."""

    def __init__(self, ninja: Path, limit: int, directory: Path) -> None:
        self._ninja, self._limit, self._directory = ninja, limit, directory
        self._locks: dict[int, int] = {}

    def _spare(self) -> int:
        jobs = sum(_parent_of(each) == self._ninja.name for each in Path("/proc").glob("[0-9]*"))
        return self._limit - max(jobs, 1)

    def hold(self, wanted: int) -> int:
        spare = self._spare() if wanted else 0
        for number in sorted(self._locks, reverse=True):
            if number >= spare or len(self._locks) > wanted:
                os.close(self._locks.pop(number))
        for number in range(spare):
            if number not in self._locks and len(self._locks) < wanted:
                self._try_lock(number)
        return len(self._locks)

    def _try_lock(self, number: int) -> None:
        self._directory.mkdir(exist_ok=True)
        lock = os.open(self._directory / str(number), os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._locks[number] = lock
        except OSError:
            os.close(lock)


def _ancestors() -> Iterator[tuple[Path, list[str]]]:
    process = Path("/proc/self")
    with contextlib.suppress(OSError):
        while parent := _parent_of(process):
            process = Path("/proc", parent)
            yield process, os.fsdecode((process / "cmdline").read_bytes()).split("\0")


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


def _find(directory: Path) -> JobSlots:
    tools = (
        (process, words)
        for process, words in _ancestors()
        if re.fullmatch(r"ninja(-build)?|g?make", Path(words[0]).name)
    )
    process, words = next(tools, (Path(), [""]))
    if not Path(words[0]).name.startswith("ninja"):
        return _jobserver() or _NoSlots()
    cores = len(os.sched_getaffinity(0))
    # Ninja obeys a jobserver only if it has no -j. With -j0 it has no limit.
    if given := re.findall(r"(?<=\0)-[nv]*j\0?([0-9]+)\0", "\0".join(words)):
        return _NinjasSlots(process, int(given[-1]) or cores, directory)
    return _jobserver() or _NinjasSlots(process, cores, directory)


@contextlib.contextmanager
def borrowing(directory: Path) -> Iterator[JobSlots]:
    """All the steps of one build must pass the same `directory`."""
    slots = _find(directory)
    try:
        yield slots
    finally:
        slots.hold(0)
