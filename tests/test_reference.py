"""The reference pages name exactly the commands, options, keywords and variables of the code."""

import argparse
import re

import pytest
from support.manual import DOCS
from support.running import run

from infini_build import files
from infini_build.cli.main import make_parser
from infini_build.platforms import ACCELERATORS


def first_column(page, heading):
    """Return the words in backquotes in the first column of the tables with this heading."""
    tables = re.findall(
        rf"^\| {heading} \|.*\n((?:\|.*\n)+)", (DOCS / page).read_text(), re.MULTILINE
    )
    cells = re.findall(r"^\|(.*?) \|", "".join(tables), re.MULTILINE)
    return set(re.findall(r"[-\w]+", " ".join(re.findall(r"`(.*?)`", " ".join(cells)))))


def commands_and_options(parser):
    for action in parser._actions:
        yield from action.option_strings
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield name
                yield from commands_and_options(command)


def test_commands_and_options():
    written = first_column("commands.md", "(?:Command|Option)") | first_column(
        "record.md", "Option"
    )
    values = {word for word in written if word.isupper() and word[0] != "-"} | {"hip"}
    assert written - values == set(commands_and_options(make_parser())) - {"-h", "--help"}


def test_environment_variables():
    sources = [
        files.NATIVE / "src/support/settings.cc",
        *files.CMAKE.parent.rglob("*.py"),
    ]
    text = "".join(path.read_text() for path in sources)
    read = set(re.findall(r'(?:\(|VARIABLE = )"(INFINI_JIT_\w*[A-Z])"', text))
    assert first_column("commands.md", "Variable") == read


@pytest.mark.parametrize(("page", "kind"), [("cmake.md", "KERNEL"), ("operators.md", "FUNCTION")])
def test_cmake_keywords(page, kind, tmp_path):
    (tmp_path / "list.cmake").write_text(f"""
        include("{files.CMAKE}/detail/launcher_arguments.cmake")
        _infini_build_keywords({kind})
        message("${{flags}};${{single}};${{multiple}}")
    """)
    accepted = run("cmake", "-P", tmp_path / "list.cmake").text.strip().split(";")
    assert first_column(page, "Keyword") == set(accepted)


def test_devices():
    assert first_column("devices.md", r"Device \| Toolkit's variable") == ACCELERATORS.keys()
