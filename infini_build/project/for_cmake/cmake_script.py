"""Returns results to CMake, as a script that sets variables."""

from pathlib import Path

from infini_build import files

Results = dict[str, str | list[str] | list[Path]]


def cmake_script(results: Results) -> str:
    """Return a script that sets found_<NAME> for each result, and found_NAMES to their names."""
    lines = []
    for name, value in (results | {"NAMES": list(results)}).items():
        text = value if isinstance(value, str) else ";".join(map(str, value))
        lines.append(f"set(found_{name} {files.cmake_string(text)})\n")
    return "".join(lines)
