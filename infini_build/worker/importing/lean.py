"""The lean import: it imports modules without running them.

Each global is created when it is first read.
"""

import ast
import builtins
import functools
import importlib
import importlib.abc
import importlib.util
import itertools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ...model.failures import KernelError
from ...model.job import Source
from .effects import Effects
from .failures import explain_exception
from .import_order import ImportOrder
from .lean_globals import ABSENT, LeanGlobals
from .reach import Reach
from .schedule import Module, Schedule, Step, UnloadableError
from .sources import ProjectImporter, is_installed, read_source, show_lines
from .statements import Statement, Text, evaluated

# dataclasses looks these up in a module's dictionary.
_ALWAYS_IMPORTED = {"typing", "dataclasses"}
_LARGE_PACKAGE = 100  # Modules.


class _Builtins(dict[str, object]):
    """Python looks here for a global that its module does not have."""

    def __init__(self, load: Callable[[str], object]) -> None:
        super().__init__({k: v for k, v in vars(builtins).items() if k.startswith("__")})
        self._load = load

    def __missing__(self, name: str) -> object:
        value = self._load(name)
        return vars(builtins)[name] if value is ABSENT else value


@functools.cache
def _starts_large_package(start: Path) -> bool:
    beyond = itertools.islice(start.parent.rglob("*.py"), _LARGE_PACKAGE, None)
    return is_installed(start) and start.name == "__init__.py" and any(beyond)


def _import_from_setuptools(name: str) -> bool:
    """PyTorch requires setuptools, which puts copies of some small packages on the path."""
    setuptools = importlib.util.find_spec("setuptools")
    places = (setuptools and setuptools.submodule_search_locations) or []
    spec = PathFinder.find_spec(name, [f"{place}/_vendor" for place in places])
    if spec is None or spec.loader is None:
        return False
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return True


class LeanImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Handles the project's modules and the kernel's package. Other packages import normally."""

    def __init__(self, project: ProjectImporter) -> None:
        self._project = project
        self._packages = {project.entry_module.partition(".")[0]}
        self._globals = LeanGlobals(self._activate, self._text_of, self._import, self._tidy)
        self._schedule = self._globals.schedule
        self._modules = self._schedule.modules
        self._effects = Effects(self._text_of)
        self._reach = Reach(self._opened_text, self._read_global)
        self._sources: dict[str, Source] = {}
        self._texts: dict[str, Text | None] = {}
        self._is_lean: dict[str, bool] = {}
        self._order = ImportOrder(self._modules, project.entry_module)
        self._own_getattr: dict[str, Callable[[str], object]] = {}
        self._hooks: dict[str, Callable[[str], object]] = {}
        self._hidden: list[tuple[Module, str, object]] = []
        self._only_reading = False
        self._finished = False
        self.notes: list[str] = []

    def import_entry(self) -> ModuleType:
        sys.meta_path.insert(0, self)
        module = importlib.import_module(self._project.entry_module)
        self._tidy()
        self._schedule.catch_up()
        return module

    def finish(self, roots: list[object]) -> None:
        """Create every global that `roots` can read.

        Raise UnloadableError if a statement that changes such a global has failed.
        """
        for root in roots:
            self._reach.load(root)
        self._schedule.catch_up()
        self._globals.check_changes()
        self.notes += self._globals.notes
        self.notes += [
            f"warning: {place} reads {name}, which cannot be imported ({error})."
            for (place, name), error in self._reach.missing.items()
        ]
        self._finished = True

    # Finding and opening modules.

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = fullname.partition(".")[0]
        if top == "triton" or top in sys.stdlib_module_names:
            return None
        spec = self._project.find_spec(fullname, path)
        if spec and spec.loader is self._project:
            source = self._project.sources[fullname]
        elif top in self._packages:
            spec = spec or self._project.find_elsewhere(fullname, path)
            if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
                return None
            source = read_source(Path(spec.origin), None)
        else:
            return None
        if fullname not in self._order and self._is_optional_import():
            return None
        self._sources[fullname] = source
        spec.loader = self
        return spec

    def _is_optional_import(self) -> bool:
        """Return whether the import is in code that catches errors.

        Such code must see a failure, so the module is imported fully.
        """
        frame: FrameType | None = sys._getframe()
        while frame and not self._only_reading and frame.f_code is not Schedule.run.__code__:
            text = self._opened_text(frame.f_globals.get("__name__", ""))
            if text and text.path == frame.f_code.co_filename and text.catches_at(frame.f_lineno):
                return True
            frame = frame.f_back
        return False

    def exec_module(self, module: ModuleType) -> None:
        name, values = module.__name__, vars(module)
        source = self._sources[name]
        show_lines(source)
        text = Text(source.text, source.path, module.__package__ or "")
        opened = Module(name, text, values)
        opened.steps = [Step(opened, statement) for statement in text.statements]
        self._modules[name] = opened
        self._hooks[name] = values["__getattr__"] = functools.partial(
            self._for_user, self._attribute, opened
        )
        values["__dir__"] = lambda: list(self._globals.load_all(opened))
        values["__builtins__"] = _Builtins(
            functools.partial(self._for_user, self._globals.load, opened)
        )
        values["__builtins__"]["__import__"] = self._import
        if "globals" not in text.binders:
            values["__builtins__"]["globals"] = functools.partial(self._globals.load_all, opened)
        parent_name, _, child = name.rpartition(".")
        if (parent := self._modules.get(parent_name)) and {child, "*"} & parent.text.binders.keys():
            self._hidden.append((parent, child, parent.values.get(child, ABSENT)))
        if not self._only_reading:
            self._imported_now(opened)
        if "__path__" in text.binders:
            self._globals.load(opened, "__path__")

    def _imported_now(self, module: Module) -> None:
        step = self._schedule.running[-1] if self._schedule.running else None
        if step and self._order.add(step.module.name, step.statement.index, module.name):
            self._order.place_modules()
        self._activate(module)

    def _tidy(self) -> None:
        # Python stores a submodule in its package, where it may hide a global of that name.
        for entry in list(self._hidden):
            parent, child, value = entry
            if parent.values.get(child) is sys.modules.get(f"{parent.name}.{child}", ABSENT):
                self._hidden.remove(entry)
                del parent.values[child]
                parent.values.update({} if value is ABSENT else {child: value})
        for name, hook in self._hooks.items():
            values = self._modules[name].values
            if (found := values.get("__getattr__")) is not hook:
                self._own_getattr.update({name: found} if found else {})
                values["__getattr__"] = hook

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """The lean modules' __import__."""
        package = (globals or {}).get("__package__")
        name = importlib.util.resolve_name("." * level + name, package)
        names = [name, *(f"{name}.{inner}" for inner in fromlist or ())]
        top = name.partition(".")[0]
        is_new = top not in sys.modules and top not in self._packages
        if self._has_lean_top(top) and self._is_optional_import():
            for each in names:
                self._import_whole_if_unused(each)
        try:
            module = builtins.__import__(name, fromlist=fromlist or ())
        except Exception:
            if not is_new or self._is_optional_import() or not self._find_another_way(top):
                raise
            module = builtins.__import__(name, fromlist=fromlist or ())
        self._tidy()
        for opened in filter(None, map(self._modules.get, names)):
            self._imported_now(opened)
        self._schedule.catch_up()
        return module

    def _import_whole_if_unused(self, name: str) -> None:
        """The module may have been opened already, only to read its text."""
        parent, _, child = name.rpartition(".")
        is_lean = name not in self._order and self._text_of(name) and name in self._modules
        if is_lean and not self._modules[name].active:
            del self._modules[name], self._hooks[name], sys.modules[name]
            self._texts[name] = None
            if parent in sys.modules and isinstance(
                vars(sys.modules[parent]).get(child), ModuleType
            ):
                delattr(sys.modules[parent], child)
            importlib.import_module(name)

    def _find_another_way(self, top: str) -> bool:
        """Try another way to import a needed package, after Python's own import has failed."""
        if importlib.util.find_spec(top) is None:
            return _import_from_setuptools(top)
        # Import it lean: the parts that the kernel uses may not need what is missing.
        for part in [part for part in sys.modules if part.partition(".")[0] == top]:
            if part not in self._modules:
                del sys.modules[part]
        self._packages.add(top)
        self._is_lean.pop(top, None)
        return True

    def _opened_text(self, name: str) -> Text | None:
        return self._modules[name].text if name in self._modules else None

    def _text_of(self, name: str) -> Text | None:
        """Parse a module if it is imported lean, and run none of its code."""
        if name not in self._modules and name not in self._texts:
            self._texts[name] = None
            parent = name.rpartition(".")[0]
            is_ours = "__path__" in vars(sys.modules.get(parent, sys)) if parent else True
            if is_ours and name not in sys.modules and self._has_lean_top(name):
                before, self._only_reading = self._only_reading, True
                try:
                    spec = importlib.util.find_spec(name)
                    if spec and (spec.loader is self or spec.origin is None):
                        importlib.import_module(name)
                except (ImportError, SyntaxError):
                    pass  # The error is raised again if the module is needed.
                finally:
                    self._only_reading = before
                    self._tidy()
            if name in sys.modules and "__file__" not in vars(sys.modules[name]):
                self._texts[name] = Text("", "", name) if self._has_lean_top(name) else None
        return self._modules[name].text if name in self._modules else self._texts[name]

    def _has_lean_top(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top not in self._is_lean:
            self._is_lean[top] = top in self._packages or self._project.has(top)
        return self._is_lean[top]

    # What a module's statements do.

    def _activate(self, module: Module) -> None:
        """Register the module's statements, because a full import would run them."""
        if module.active:
            return
        module.active = True
        if parent := self._modules.get(module.name.rpartition(".")[0]):
            self._activate(parent)
        for step in module.steps:
            if imported := module.text.imported(step.statement.node):
                self._note_import(step, imported)
            elif isinstance(step.statement.node, ast.Try) and not self._is_large(module):
                # An optional import may exist only for its side effects.
                inner = map(module.text.imported, evaluated(step.statement.node))
                if any(name and self._has_lean_top(name[0]) for name in inner):
                    self._schedule.add(step)
        self._order.place_modules()
        for step in module.steps:
            for change in sorted(self._effects.of(module.name, step.statement), key=str):
                self._globals.note_change(step, change)

    def _note_import(self, step: Step, imported: tuple[str, ...]) -> None:
        module, statement = step.module, step.statement
        if not statement.conditions:
            self._order.add(module.name, statement.index, ".".join(imported))
        if imported[0] in _ALWAYS_IMPORTED and not statement.conditions:
            self._schedule.add(step)
        elif self._has_lean_top(imported[0]) and self._may_be_for_effect(module, statement):
            self._schedule.add(Step(module, statement, functools.partial(self._open, imported)))

    def _is_large(self, module: Module) -> bool:
        top = self._modules.get(module.name.partition(".")[0], module)
        return _starts_large_package(Path(top.text.path))

    def _may_be_for_effect(self, module: Module, statement: Statement) -> bool:
        """Return whether an import may exist only for its side effects.

        Reading all of a large installed package takes too long, so in such a package only the
        statement's form is used.
        """
        if module.name == self._project.entry_module or not self._is_large(module):
            return True
        if module.text.path.endswith("__init__.py") and getattr(statement.node, "module", None):
            return False  # The package only re-exports the name.
        (name,) = statement.binds
        if isinstance(statement.node, ast.Import) and not statement.node.names[0].asname:
            name = statement.node.names[0].name
        return name != "*" and self._sources[module.name].text.count(name) == 1

    def _open(self, imported: tuple[str, ...]) -> None:
        for count in range(1, len(imported) + 1):
            name = ".".join(imported[:count])
            if self._text_of(name) and name in self._modules:
                self._imported_now(self._modules[name])

    # What the modules' own code calls.

    def _read_global(self, module: str, name: str) -> object:
        return self._globals.load(self._modules[module], name)

    def _for_user(self, load: Callable[[Module, str], object], module: Module, name: str) -> object:
        """Load a global. After the import has finished, a failure is a normal KernelError."""
        if not self._finished:
            return load(module, name)
        self._finished = False
        try:
            value = load(module, name)
            if load == self._attribute:
                self._reach.load(value)
        except UnloadableError as error:
            raise KernelError(explain_exception(error.cause)) from None
        finally:
            self._finished = True
        return value

    def _attribute(self, module: Module, name: str) -> object:
        is_special = name.startswith("__") and name not in module.text.binders
        if not is_special and "__path__" in module.values and self._is_optional_import():
            self._import_whole_if_unused(f"{module.name}.{name}")
        value = ABSENT if is_special else self._globals.load(module, name)
        if value is ABSENT and not is_special:
            if self._text_of(f"{module.name}.{name}"):
                value = sys.modules[f"{module.name}.{name}"]
            elif "__getattr__" in module.text.binders:
                self._globals.load(module, "__getattr__")
                if own := self._own_getattr.get(module.name):
                    value = own(name)
        if value is ABSENT:
            raise AttributeError(f"module '{module.name}' has no attribute '{name}'")
        return value
