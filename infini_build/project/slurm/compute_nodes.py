"""Detects the cards on compute nodes, because a login node cannot see those cards."""

import json
from collections.abc import Callable
from pathlib import Path

from infini_build.errors import BuildError
from infini_build.model.card import shared_facts
from infini_build.platforms import CPU
from infini_build.project.slurm import srun
from infini_build.toolkits.host import Host
from infini_build.toolkits.request import read_request
from infini_build.toolkits.selection import Earlier, card_facts, select

NO_CARD = (
    "The compute nodes show no card whose toolkit is installed.\n"
    "  Request a card in --slurm, with --gres or --gpus. For a CPU build, pass --device cpu, "
    "which skips this search."
)


def describe_this_node(variables: str) -> str:
    host = Host(variables=json.loads(variables))
    chosen = select(host)
    root = str(chosen.toolkit.root) if chosen.toolkit else ""
    facts = card_facts(host, chosen)
    return srun.answer(
        {"device": chosen.device, "root": root, "cards": chosen.cards, "facts": facts}
    )


def options_to_ask_with(host: Host) -> str:
    """Return the srun options, or an empty string if no Slurm job is needed.

    No job is needed without --slurm, or if the user's settings or an earlier run give the answer.
    """
    options = host.environment.get(srun.OPTIONS_VARIABLE, "")
    request = read_request(host)
    if request.device == CPU or request.architectures:
        return ""
    return "" if options == host.variables.get("_INFINI_BUILD_ASKED") else options


def ask(host: Host, options: str, report: Callable[[str], None]) -> Earlier | None:
    report("Asking Slurm for a compute node, to see its cards")
    answers = srun.ask(srun.job(json.loads(options), "node", json.dumps(host.variables)), report)
    found = [answer for answer in answers if answer["cards"]]
    devices = sorted({answer["device"] for answer in found})
    if len(devices) > 1:
        raise BuildError(
            f"The compute nodes have different kinds of accelerator: {' and '.join(devices)}.\n"
            "  Choose one with --device, or use --slurm to select nodes of one kind."
        )
    cards = sorted({card for answer in found for card in answer["cards"]})
    facts = shared_facts(pair for answer in found for pair in answer["facts"].items())
    return Earlier(devices[0], Path(found[0]["root"]), cards, facts) if found else None
