"""Asks one worker about many kernels, which is much faster than a build for each."""

import itertools
import os
import textwrap

from infini_build.errors import BuildError
from infini_build.launcher.archive import with_bytecode
from infini_build.launcher.client import WorkerCommand, start_worker
from infini_build.model import protocol
from infini_build.model.job import Job
from support.running import JIT_PYTHON

HEAD = "import triton\nimport triton.language as tl\n"


class KernelReader:
    def __init__(self, directory, stack):
        self._directory, self._stack = directory, stack
        self._numbers = itertools.count()
        self._workers = {}
        self._open = set()
        archive = directory / "worker.zip"
        archive.write_bytes(with_bytecode(archive))
        self._command = WorkerCommand(JIT_PYTHON, archive, [])

    def _job(self, text, **fields):
        source = self._directory / str(next(self._numbers)) / "k.py"
        source.parent.mkdir()
        source.write_text(HEAD + textwrap.dedent(text), encoding="utf-8")
        usual = {"kernel": "put", "device": "cpu", "import_mode": "full"}
        return Job(name="k::put", source=str(source), **usual | fields)

    def open(self, text, target=None, **fields):
        """Return the worker. `fields` are those of a Job. A refusal raises BuildError."""
        job, target = self._job(text, **fields), target or os.uname().machine
        # A worker serves only jobs with one environment.
        key = repr(job.environment)
        if key not in self._workers:
            first = self._job("@triton.jit\ndef put(): pass", environment=job.environment)
            opening = start_worker(self._command, first, os.uname().machine)
            self._workers[key] = self._stack.enter_context(opening)
            self._open.add(key)
        worker = self._workers[key]
        if key in self._open:
            worker.ask(protocol.CLOSE, b"", b"", b"")
            self._open.remove(key)
        try:
            worker.ask(job.encode(), target.encode())
        except BuildError:
            worker.ask()
            raise
        self._open.add(key)
        return worker
