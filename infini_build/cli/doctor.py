"""The doctor command."""

import argparse
import dataclasses
import json
import sys
import textwrap

from infini_build.cli.output import say
from infini_build.cli.shared_flags import (
    Commands,
    add_command,
    add_device_options,
    host_with,
)
from infini_build.errors import BuildError
from infini_build.platforms import ACCELERATORS
from infini_build.project.doctor import Report, examine
from infini_build.toolkits.search import USUAL_PLACE


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    width = max((len(name) for name, _ in rows), default=0) + 4
    lines = [
        f"  {name}".ljust(width) + textwrap.indent(text, " " * width).lstrip()
        for name, text in rows
    ]
    return "\n".join([title, *(line.rstrip() for line in lines or ["  none"])])


def _readable(report: Report) -> str:
    sections = [
        _section("Versions", list(report.versions.items())),
        _section("Environment", list(report.environment.items())),
    ]
    absent = []
    for name, found in report.platforms.items():
        hinted = any(item["origin"] != USUAL_PLACE for item in found.passed_over)
        if ACCELERATORS[name].secondary and not (found.toolkit or found.cards or hinted):
            where = found.passed_over[0]
            absent.append(
                (
                    name,
                    f"{where['path']}: {where['reason']}; set {ACCELERATORS[name].root_variable}",
                )
            )
            continue
        toolkit = found.toolkit or {"toolkit": "not found"}
        rows = [
            (key, text if isinstance(text, str) else "\n".join(text))
            for key, text in toolkit.items()
        ]
        rows += [
            ("rejected", "{path} ({origin}): {reason}".format(**item)) for item in found.passed_over
        ]
        rows += [("cards", ", ".join(found.cards) or "none"), *found.facts.items()]
        sections.append(_section(f"Platform {name}", rows))
    sections.append(_section("Platforms with no toolkit and no card here", absent))
    sections += [f"Warning\n{textwrap.indent(warning, '  ')}" for warning in report.warnings]
    checks = [(check.status, f"{check.name}\n{check.detail}".strip()) for check in report.checks]
    return "\n\n".join([*sections, _section("Checks", checks)])


def _doctor(arguments: argparse.Namespace) -> None:
    watched = sys.stderr.isatty()
    report = examine(
        host_with(arguments), lambda name: say(f"Checking: {name}") if watched else None
    )
    print(
        json.dumps(dataclasses.asdict(report) | {"ok": report.ok}, indent=2)
        if arguments.json
        else _readable(report)
    )
    if not report.ok:
        raise BuildError("A check failed. The report shows the cause.")


def add_commands(commands: Commands) -> None:
    text = "report the tools, toolkits and cards of this machine, and test a small kernel"
    doctor = add_command(commands, "doctor", _doctor, text)
    doctor.add_argument("--json", action="store_true", help="print the report as JSON")
    add_device_options(doctor)
