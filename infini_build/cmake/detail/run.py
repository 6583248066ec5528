"""Runs the infini_build of these CMake modules, even if Python could import another copy."""

import importlib.util
import sys
from pathlib import Path

if sys.version_info < (3, 10):  # noqa: UP036 - CMake may have found any Python.
    sys.exit(f"{sys.executable} is too old for infini-build.\n  Use Python 3.10 or later.")

package = Path(__file__).resolve().parents[2]
spec = importlib.util.spec_from_file_location("infini_build", package / "__init__.py")
if spec is None or spec.loader is None:
    sys.exit(f"The installation in {package} is damaged.\n  Install infini-build again.")
sys.modules["infini_build"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["infini_build"])
modules = {"object": "for_compiler", "launchers": "for_launchers", "headers": "for_launchers"}
module = modules.get(sys.argv[1], "for_cmake")
sys.exit(importlib.import_module(f"infini_build.cli.{module}").main())
