"""Runs a Python script in which `import triton` returns upstream Triton, changed by fork.py.

The change is made during that import, so fork.py sees the same environment as a real fork would. If
settings.json has `flagtree`, Triton's driver module also gets FlagTree's function `spec`, which
calls a vendor's hooks.
"""

import importlib
import json
import runpy
import sys
from importlib.machinery import PathFinder
from pathlib import Path

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text())


def add_hooks(module):
    def spec(name, *arguments):
        hook = getattr(getattr(module.driver.active, "spec", None), name, None)
        return hook and hook(*arguments)

    if SETTINGS.get("flagtree"):
        module.spec = spec


CHANGES = {"triton": lambda _: importlib.import_module("fork"), "triton.runtime.driver": add_hooks}


class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name not in CHANGES:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_change(module):
            execute(module)
            CHANGES[name](module)

        spec.loader.exec_module = execute_and_change
        return spec


sys.meta_path.insert(0, Finder)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
