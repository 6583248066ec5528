"""Shows progress immediately, although Ninja buffers a step's output until the step ends."""

import contextlib
import os
import select
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

_VARIABLE = "_INFINI_BUILD_PROGRESS"


@contextlib.contextmanager
def listening(report: Callable[[str], None]) -> Iterator[dict[str, str]]:
    """Yield the environment variables that let build steps send text to `report`."""
    with tempfile.TemporaryDirectory(prefix="infini-build-") as directory:
        path = Path(directory, "progress")
        os.mkfifo(path)
        # Keep the pipe open for writing, so that the reader sees no end of file between steps.
        keeper = os.open(path, os.O_RDWR)
        with path.open(encoding="utf-8", errors="replace") as pipe:

            def relay() -> None:
                for line in pipe:
                    report(line.rstrip("\n"))

            thread = threading.Thread(target=relay, daemon=True)
            thread.start()
            try:
                yield {_VARIABLE: str(path)}
            finally:
                os.close(keeper)
                thread.join()


def _send(text: str) -> bool:
    """Return False if the text was not sent, for example because no process is listening."""
    data = f"{text}\n".encode(errors="replace")
    # A longer write could be split, or mixed with the text of another step.
    if _VARIABLE not in os.environ or len(data) > select.PIPE_BUF:
        return False
    try:
        pipe = os.open(os.environ[_VARIABLE], os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, data)
        finally:
            os.close(pipe)
    except OSError:
        return False
    return True


def sender(otherwise: Callable[[str], None]) -> Callable[[str], None]:
    """Return a function that sends text to the listener, or else passes it to `otherwise`."""
    return lambda text: None if _send(text) else otherwise(text)
