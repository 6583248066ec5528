"""The protocol between a client and the worker. The worker's standard input is the socket.

A frame is a decimal size, a newline, and that many bytes. A conversation is the exchange about one
kernel. It starts with the frames (job, target), and continues with requests of the frames (verb,
signature, cache key, ahead). The worker answers each of these with (verdict, payload). If it
refuses the job, it answers once more, as if CLOSE had followed.

`ahead` is empty, or has several lines. The first line says how many variants may compile in
parallel. Then come a signature and a cache key for each variant that will be requested next.

A job with no kernel only imports its module, if it names one. The client then sends no requests. It
sends messages of one byte, each with two file descriptors: a socket, and a file for the output. For
each message, the worker forks a copy, which holds one conversation on that socket. The copy's job
must continue the same import.
"""

from collections.abc import Iterable
from io import BufferedIOBase
from typing import NamedTuple

DESCRIBE = b"describe"
# The only request for a job that has an operator. The answer is a Trace.
TRACE = b"trace"
RESOLVE = b"resolve"
COMPILE = b"compile"
# The request has a call's NAME=VALUE items. The answer's first line is empty, unless the pruner
# read something that can change. Then comes a line for each config that is kept: its NAME=VALUE
# items, and then a tab before each argument that its pre_hook zeroes.
PRUNE = b"prune"
# Like PRUNE, for a call of which only some values are known. The "cache key" has more values. The
# answer's first line has those of them that the pruner needs. If it needs others, the answer is
# empty.
VET = b"vet"
# The answer to this verb is empty unless compiling has read something new.
LEARNED = b"learned"
# Ends the conversation. Another conversation may follow.
CLOSE = b"close"

OK = b"ok"
FAILED = b"failed"
UNFIT = b"unfit"
# The first line of the payload names the value whose heuristic C++ cannot compute.
UNTRANSLATED = b"untranslated"
UNAVAILABLE = b"unavailable"
TROUBLE = b"trouble"
BROKEN = b"broken"
# The process that watches the worker sends this instead of an answer.
DIED = b"died"

# Each compiling process uses a few hundred MiB of memory.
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
    """Raise EOFError if the other side has closed the connection."""
    frames = []
    for _ in range(count):
        size = stream.readline()
        if not size.endswith(b"\n"):
            raise EOFError
        frames.append(stream.read(int(size)))
        if len(frames[-1]) != int(size):
            raise EOFError
    return frames
