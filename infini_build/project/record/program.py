"""Runs the user's program, with our recorder in each of its Python processes."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.model.launches import WATCH_VARIABLE, Watch
from infini_build.model.variables import WORKER_VARIABLES

# At startup, Python imports only the first sitecustomize module on its path. So our module also
# imports the next module of that name.
_SITE = """\
import importlib.util, os, sys

_here = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != _here]
if sys.version_info >= (3, 10) and {variable!r} in os.environ:
    sys.path.append({archive!r})
    importlib.import_module("infini_jit_worker.worker.recorder.start").start()
_ours = sys.modules.pop("sitecustomize")
if importlib.util.find_spec("sitecustomize"):
    importlib.import_module("sitecustomize")
else:
    sys.modules["sitecustomize"] = _ours
"""


def run_watched(python: str, words: list[str], archive: Path, watch: Watch) -> int:
    """Run the Python program, and return its exit status."""
    site = Path(watch.directory, "site")
    if os.pathsep in str(site):
        raise BuildError(
            f"{site} cannot be added to PYTHONPATH, because the path has a colon.\n"
            "  Choose a directory with no colon in its path."
        )
    files.write(
        site / "sitecustomize.py", _SITE.format(variable=WATCH_VARIABLE, archive=str(archive))
    )
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    # A set of strings then has the same order in the program as in a build.
    environment = {"PYTHONHASHSEED": WORKER_VARIABLES["PYTHONHASHSEED"], **os.environ}
    environment |= {"PYTHONPATH": path, WATCH_VARIABLE: json.dumps(watch)}
    # Triton's interpreter would replace the JIT, whose launches we record.
    environment.pop("TRITON_INTERPRET", None)
    try:
        process = subprocess.Popen([python, *words], env=environment)
    except OSError as error:
        raise BuildError(
            f"Cannot start {python}: {error.strerror}.\n"
            "  Set INFINI_JIT_PYTHON to the Python that runs your program."
        ) from None
    # The program also receives Ctrl-C. That is the usual way to stop a server, so keep the launches
    # that were recorded.
    with contextlib.suppress(KeyboardInterrupt):
        return process.wait()
    return process.wait()


def read_lines(directory: Path) -> list[str]:
    """Ignore an unfinished last line, which a killed process may leave."""
    paths = sorted(directory.glob("*.launches"), key=lambda path: int(path.stem))
    lines = (line for path in paths for line in path.read_text("utf-8").split("\n")[:-1])
    return list(dict.fromkeys(lines))
