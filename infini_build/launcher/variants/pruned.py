"""Runs a kernel's pruner in the build, for a program that cannot run Python."""

import contextlib
from collections.abc import Iterable

from infini_build.launcher.variants.heuristic_values import OpenValueError
from infini_build.launcher.variants.unhinted import Items
from infini_build.launcher.variants.winners import Vet
from infini_build.model.description import Description, config_name
from infini_build.model.signature import join_items, parse_item, split_items, split_signature


class PrunerAnswers:
    def __init__(self, description: Description, vet: Vet | None) -> None:
        self._description, self._vet = description, vet if description.plan.pruned else None
        # For the NAME=VALUE items that a call must have: the lines of the pruner's answer.
        self.answers: dict[str, str] = {}
        self._asked: dict[tuple[str, str], list[dict[str, str]]] = {}

    def _ask(self, vet: Vet, known: str, more: str) -> list[dict[str, str]]:
        if (known, more) not in self._asked:
            used, _, lines = vet(known, more).partition("\n")
            if lines:
                self.answers[join_items([*split_items(known), *split_items(used)])] = lines
            names = (line.partition("\t")[0] for line in lines.splitlines())
            self._asked[known, more] = [split_signature(name)[1] for name in names]
        return self._asked[known, more]

    def kept(self, items: Items, results: Iterable[dict[str, str]]) -> list[dict[str, str]]:
        """Return the configs for such a call, or none if the pruner reads more than is known.

        `results` has the possible results of the heuristics.
        """
        if not self._vet:
            return []
        known, more = {}, {}
        for argument, text in zip(self._description.arguments, items, strict=True):
            if argument.rule is None or text == "None":
                more[argument.name] = text
            elif text.startswith("*"):
                known[argument.name] = f"*{parse_item(text).type}"
        constants = {each.name for each in self._description.plan.computed if each.rule is None}
        found = []
        with contextlib.suppress(OpenValueError):
            for each in results:
                offered = more | {name: text for name, text in each.items() if name in constants}
                found.append(self._ask(self._vet, config_name(known), config_name(offered)))
        configs = {config_name(config): config for kept in found for config in kept}
        return list(configs.values()) if all(found) else []
