"""Decides which statements must run to create each global of a lean module."""

import ast
import builtins
import functools
import re
import sys
from collections.abc import Callable
from typing import Any

from .effects import ANY_NAME, Change, Kind
from .schedule import Module, Schedule, Step, can_change
from .statements import ITEM, Statement, Text

# The state outside the lean modules that any kernel may depend on.
_SURROUNDINGS = re.compile(r"os\.environ\.|sys\.(path|modules|meta_path)\.|triton\.")
_VARIABLE = re.compile(rf"os\.environ\.{re.escape(ITEM)}\.(\w+)")
ABSENT = object()


class LeanGlobals:
    def __init__(
        self,
        activate: Callable[[Module], None],
        text_of: Callable[[str], Text | None],
        import_module: Callable[[str], object],
        tidy: Callable[[], None],
    ) -> None:
        self._activate, self._text_of, self._import = activate, text_of, import_module
        self.schedule = Schedule(self._want_for, tidy)
        self._modules = self.schedule.modules
        self._changers: dict[tuple[str, str], list[tuple[Step, Kind]]] = {}
        self._star_steps: dict[tuple[str, str], list[Step]] = {}
        self._surroundings: list[tuple[Step, str]] = []
        self.notes: list[str] = []

    def note_change(self, step: Step, change: Change) -> None:
        owner = self._modules.get(change.module)
        if owner and change.kind is Kind.READS:
            step.reads.append((owner, change.name))
        elif owner:
            step.changes.append((owner, change.name, change.kind))
            self._changers.setdefault((owner.name, change.name), []).append((step, change.kind))
            if change.name in owner.wanted:
                self.schedule.add(step, (owner, change.name, change.kind))
        elif (
            not change.module
            and (change.kind is Kind.CHANGES or change.name.startswith("os.environ."))
            and _SURROUNDINGS.match(change.name)
        ):
            self._surroundings.append((step, change.name))
            self.schedule.add(step)

    def _binders(self, module: Module, name: str) -> list[Step]:
        steps = [module.steps[s.index] for s in module.text.binders.get(name, ())]
        if (module.name, name) not in self._star_steps:
            found = self._star_steps[module.name, name] = []
            for statement in module.text.binders.get("*", ()):
                step = module.steps[statement.index]
                if imported := module.text.imported(statement.node):
                    work = functools.partial(self._import_star, step, imported[:-1], name)
                    step = Step(module, statement, work)
                found.append(step)
        return sorted(steps + self._star_steps[module.name, name], key=lambda s: s.position)

    def _import_star(self, step: Step, source_name: tuple[str, ...], name: str) -> None:
        """Import one name, if `from ... import *` would import it."""
        self._import(".".join(source_name))
        source = sys.modules[".".join(source_name)]
        public = getattr(source, "__all__", None)
        is_public = not name.startswith("_") if public is None else name in public
        if is_public and (value := getattr(source, name, ABSENT)) is not ABSENT:
            step.module.values[name] = value
            step.module.broken.pop(name, None)

    def _want(self, module: Module, name: str) -> None:
        if name in module.wanted:
            return
        module.wanted.add(name)
        self._activate(module)
        for step in self._binders(module, name) if name != ANY_NAME else ():
            self.schedule.add(step)
        self._keep_if_set(module, name)
        for step, kind in self._changers.get((module.name, name), ()):
            self.schedule.add(step, (module, name, kind))
        if not name.startswith("__") and not self._text_of(f"{module.name}.{name}"):
            self._want(module, ANY_NAME)

    def _keep_if_set(self, module: Module, name: str) -> None:
        """Keep a value that was set by code that we did not analyse.

        In a full import, that code would run after the module's own code.
        """
        value = module.values.get(name, ABSENT)
        binders = module.text.binders.get(name)
        is_pythons = name.startswith("__") or value is sys.modules.get(
            f"{module.name}.{name}", ABSENT
        )
        if binders and value is not ABSENT and not is_pythons:
            del module.values[name]
            restore = functools.partial(module.values.update, {name: value})
            self.schedule.add(
                Step(module, Statement(ast.Constant(None), len(module.steps), ()), restore)
            )

    def _want_for(self, step: Step) -> None:
        """Schedule earlier changes to the globals that a statement uses.

        They must run before the statement, not in the middle of it.
        """
        module = step.module
        declared = (n for n in ast.walk(step.statement.node) if isinstance(n, ast.Global))
        names = [*sorted(step.binds), *(name for node in declared for name in node.names)]
        touched = [(module, name) for name in names]
        touched += [(owner, name) for owner, name, kind in step.changes if kind is Kind.CHANGES]
        touched += [
            (owner, name) for owner, name in step.reads if (owner.name, name) in self._changers
        ]
        for owner, name in touched:
            self._want(owner, name)
            for each in owner.text.binders if name == ANY_NAME else ():
                if (owner.name, each) in self._changers:
                    self._want(owner, each)

    def load(self, module: Module, name: str) -> object:
        schedule = self.schedule
        self._want(module, name)
        schedule.catch_up()
        reader = schedule.running[-1].module if schedule.running else None
        if name not in module.values and reader is not module:
            # We know the order of imports only as far as we have read.
            for step in self._binders(module, name):
                if not schedule.is_ahead(step) or name not in module.values:
                    schedule.run(step)
        if name in module.broken:
            raise module.broken[name]
        for step in self._star_steps[module.name, name]:
            if step.error and name not in module.values and not hasattr(builtins, name):
                raise step.error
            if step.error and (note := self._skipped_star(step)) not in self.notes:
                self.notes.append(note)
        return module.values.get(name, ABSENT)

    def _skipped_star(self, step: Step) -> str:
        return (
            f"warning: {step.module.text.path}:{step.statement.node.lineno}: this import failed "
            f"({step.error}). The build assumes that the import would not replace any name that "
            "the kernel reads."
        )

    def load_all(self, module: Module) -> dict[str, Any]:
        for name in module.text.binders.keys() - {"*"}:
            self._want(module, name)
        self.schedule.catch_up()
        return module.values

    def _matters(self, changed: str) -> bool:
        """An environment variable matters only if Triton or a statement that ran can read it."""
        variable = _VARIABLE.fullmatch(changed)
        return (
            not variable
            or "TRITON" in variable[1]
            or any(variable[1] in ast.dump(step.statement.node) for step in self.schedule.done)
        )

    def check_changes(self) -> None:
        """Raise UnloadableError if a failed statement would have changed a value that was read."""
        for (name, global_name), changers in self._changers.items():
            module = self._modules.get(name)
            if module is None or global_name not in module.wanted:
                continue
            for step, kind in changers:
                if step.error and can_change(module.values.get(global_name), kind):
                    raise step.error
        for step, changed in self._surroundings:
            if step.error and self._matters(changed):
                raise step.error
