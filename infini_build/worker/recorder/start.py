"""The code that each Python process of the program runs at startup. It imports few modules."""

import json
import os
from types import ModuleType

from ...model.launches import WATCH_VARIABLE, Watch
from ..syntax import pure_modules  # noqa: F401 - It must see these modules before the program does.
from ..triton.import_hook import after_import


def start() -> None:
    watch = Watch(*json.loads(os.environ[WATCH_VARIABLE]))

    def begin(_: ModuleType) -> None:
        from .recorder import begin_recording  # noqa: PLC0415 - It imports Triton.

        begin_recording(watch)

    def begin_function(module: ModuleType) -> None:
        from .functions import record_function  # noqa: PLC0415

        record_function(watch, module)

    if watch.function:
        after_import(watch.function.partition(":")[0], begin_function)
    else:
        after_import("triton", begin)
