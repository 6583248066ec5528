"""How the worker is spoken to, over a socket that is its standard input.

A frame is a decimal size, a newline and that many bytes. A conversation opens with the frames
(job, target) and goes on with (verb, signature, key, ahead). Each gets the answer (verdict,
payload). `ahead` is empty, or has these lines: how many variants may compile at once, and then a
signature and a key for each variant that will be asked for next.
"""

from collections.abc import Iterable
from io import BufferedIOBase
from typing import NamedTuple

DESCRIBE = b"describe"
RESOLVE = b"resolve"
COMPILE = b"compile"
PROBE = b"probe"
PRUNE = b"prune"
# Its answer is empty unless compiling has changed the description.
LEARNED = b"learned"
# Ends the conversation. Another may follow.
CLOSE = b"close"

OK = b"ok"
FAILED = b"failed"
UNFIT = b"unfit"
UNAVAILABLE = b"unavailable"
TROUBLE = b"trouble"
BROKEN = b"broken"
# From the process that watches the worker, in place of an answer.
DIED = b"died"

# Each takes a few hundred MiB.
MOST_COMPILERS = 32


class CompileRequest(NamedTuple):
    signature: bytes
    key: bytes


def write_ahead(following: list[CompileRequest], jobs: int) -> bytes:
    return b"\n".join([b"%d" % jobs, *(line for request in following for line in request)])


def read_ahead(frame: bytes) -> tuple[list[CompileRequest], int]:
    jobs, *lines = frame.split(b"\n")
    return list(map(CompileRequest, lines[::2], lines[1::2])), int(jobs or 1)


def write_frames(stream: BufferedIOBase, frames: Iterable[bytes]) -> None:
    stream.writelines(b"%d\n%s" % (len(frame), frame) for frame in frames)
    stream.flush()


def read_frames(stream: BufferedIOBase, count: int) -> list[bytes]:
    """Raise EOFError if the other side has gone."""
    frames = []
    for _ in range(count):
        size = stream.readline()
        if not size.endswith(b"\n"):
            raise EOFError
        frames.append(stream.read(int(size)))
        if len(frames[-1]) != int(size):
            raise EOFError
    return frames
