"""Reads the manual's snippets, and follows a guide as its reader would."""

import re
from typing import NamedTuple

from support.running import CHECKOUT, run, write_files

DOCS = CHECKOUT / "docs"
_BLOCK = re.compile(r"(?:`([\w./]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Snippet(NamedTuple):
    file: str  # The file name at the end of the sentence before the snippet, or "".
    language: str
    text: str


def snippets(page):
    return [Snippet(*found) for found in _BLOCK.findall((DOCS / page).read_text())]


def files(page):
    return {snippet.file: snippet.text for snippet in snippets(page) if snippet.file}


def follow(page, directory, gpu=False, env=None):
    """Write the page's files, and run the page's commands.

    Check that each line of a `text` snippet is in the output of the commands before the snippet.
    Return the number of lines that were found.
    """
    output, found = None, 0
    for file, language, text in snippets(page):
        if language == "sh":
            runs = gpu or "# Needs a GPU." not in text
            output = run("sh", "-ec", text, cwd=directory, env=env).text if runs else None
        elif file:
            write_files(directory, {file: text})
        else:
            assert language == "text", f"nothing runs this snippet of {page}:\n{text}"
            for line in text.splitlines() if output is not None else ():
                assert line in output, output
                found += 1
    return found
