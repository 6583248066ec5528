"""Lets the worker see the installed Triton from inside pip's isolated build.

This is needed because a vendor's fork of Triton cannot be listed in build-system.requires.
"""

import importlib.util
import os
import sys
from pathlib import Path


def environment_for(python: str) -> dict[str, str]:
    """Return this process's environment, without the settings that hide `python`'s packages."""
    environment = dict(os.environ)
    # pip sets PYTHONPATH to one directory, whose sitecustomize removes site-packages from sys.path.
    hider = Path(environment.get("PYTHONPATH", ""))
    isolated = hider.name == "site" and hider.parent.name.startswith("pip-build-env-")
    is_ours = Path(python).parent == Path(sys.executable).parent
    if isolated and is_ours and importlib.util.find_spec("triton") is None:
        required = [path for path in sys.path if hider.parent in Path(path).parents]
        environment["PYTHONPATH"] = os.pathsep.join(p for p in required if Path(p) != hider)
        environment.pop("PYTHONNOUSERSITE", None)
    return environment
