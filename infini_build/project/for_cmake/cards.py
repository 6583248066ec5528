"""Distributes cards among tests. CTest assigns the cards, and each test sees only its own card."""

import json
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from infini_build import files
from infini_build.platforms import ACCELERATORS, Platform
from infini_build.project.for_cmake.cmake_cache import read_cache
from infini_build.project.for_cmake.cmake_script import Results
from infini_build.project.slurm import srun
from infini_build.toolkits.finders import finder
from infini_build.toolkits.host import Host
from infini_build.toolkits.selection import Earlier

# The task that starts ctest sets this variable to the cards of the whole Slurm allocation, as JSON.
_ALLOCATED_VARIABLE = "_INFINI_BUILD_CARDS"
_SKIPPED = 77  # The SKIP_RETURN_CODE that infini_add_test sets.


class Card(NamedTuple):
    node: str  # Empty if this process can use the card without Slurm.
    name: str  # The value that selects the card in a variable such as CUDA_VISIBLE_DEVICES.


def visible(platform: Platform, host: Host, root: Path | None) -> list[str]:
    """Return this machine's cards, except the cards that an environment variable hides."""
    count = len(finder(platform).find_cards(host, finder(platform).find_toolkit(host, root).found))
    for variable in platform.card_variables if count else ():
        if (listed := host.environment.get(variable)) is None:
            continue
        names = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
        if variable == platform.renumbering_variable:
            return [str(number) for number in range(min(len(names), count))]
        # Like the vendors' runtimes, stop at the first invalid entry, such as -1 or NoDevFiles.
        valid = (name.isdecimal() or name.startswith(("GPU-", "MIG-")) for name in names)
        return names[: [*valid, False].index(False)]
    return [str(number) for number in range(count)]


def _here(chosen: Earlier | None) -> list[Card]:
    names = visible(ACCELERATORS[chosen.device], Host(), chosen.root) if chosen else []
    return [Card("", name) for name in names]


def describe_this_node(build: Path) -> str:
    names = [card.name for card in _here(Earlier.read(read_cache(build)))]
    return srun.answer({"node": os.environ["SLURMD_NODENAME"], "cards": names})


def _allocated(build: Path, report: Callable[[str], None]) -> list[Card]:
    """Return the cards of this Slurm step. If the step has one task, all its cards are local."""
    chosen = Earlier.read(read_cache(build))
    if chosen is None or os.environ["SLURM_STEP_NUM_TASKS"] == "1":
        return _here(chosen)
    nodes = srun.ask(srun.on_each_node("node-cards", str(build)), report)
    return sorted(Card(node["node"], name) for node in nodes for name in node["cards"])


def test_in_allocation(build: Path, ctest: list[str], report: Callable[[str], None]) -> None:
    """Each task of the Slurm job calls this. The first task runs ctest, for all the nodes."""
    if os.environ["SLURM_PROCID"] != "0":
        return
    found = _allocated(build, report)
    if "-j" not in ctest:
        cores = int(os.environ.get("SLURM_CPUS_ON_NODE", "1"))
        ctest = [*ctest, "-j", str(len(found) or cores)]
    os.execve(ctest[0], ctest, os.environ | {_ALLOCATED_VARIABLE: json.dumps(found)})


def _starter(variable: str, cards: list[Card]) -> str:
    """Return a shell script that runs its arguments on the card that CTest assigns."""
    lines = [
        "id=${CTEST_RESOURCE_GROUP_0_GPUS:?CTest gave this test no card}",
        "id=${id#id:}",
        "id=${id%%,*}",
        "case $id in",
    ]
    for number, card in enumerate(cards):
        start = f'export {variable}={shlex.quote(card.name)}; exec "$@"'
        if card.node:
            start = (
                f'exec {shlex.join([*srun.step(card.node, 1), "/bin/sh", "-c", start, "sh"])} "$@"'
            )
        lines.append(f"card_{number}) {start} ;;")
    # The ids in a user's own resource file are card numbers.
    return "\n".join([*lines, f'*) export {variable}="$id"; exec "$@" ;;', "esac"])


def for_ctest(build: Path) -> Results:
    """Return the variables that `detail/cards.cmake` needs each time that ctest starts."""
    chosen = Earlier.read(read_cache(build))
    given = os.environ.get(_ALLOCATED_VARIABLE)
    cards = [Card(*card) for card in json.loads(given)] if given else _here(chosen)
    if chosen is None or not cards:
        missing = ACCELERATORS[chosen.device].card_name if chosen else "card"
        fix = (
            "Request a card in --slurm, with --gres or --gpus"
            if given
            else "On a login node, run the tests with --slurm"
        )
        reason = f"No {missing} is visible here, so tests that need one are skipped. {fix}."
        return {"STARTER": f"echo {shlex.quote(reason)}; exit {_SKIPPED}", "REASON": reason}
    gpus = [{"id": f"card_{number}"} for number in range(len(cards))]
    text = json.dumps({"version": {"major": 1, "minor": 0}, "local": [{"gpus": gpus}]})
    # Nodes with different numbers of cards may share the build directory.
    path = build / f"infini-build/cards-{len(cards)}.json"
    files.write_if_changed(path, text)
    variable = ACCELERATORS[chosen.device].card_variables[0]
    return {"STARTER": _starter(variable, cards), "FILE": str(path)}
