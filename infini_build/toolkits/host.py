"""The machine on which we search for toolkits and cards."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from infini_build.files import read_text

_TOOL_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Host:
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    # CMake's variables. Like CMake's own find modules, we prefer them to the environment.
    variables: Mapping[str, str] = field(default_factory=dict)
    # Where /opt, /usr and /sys are.
    root: Path = Path("/")

    def setting(self, name: str) -> str:
        return self.variables.get(name) or self.environment.get(name, "")

    def path(self, absolute: str) -> Path:
        return self.root / absolute.lstrip("/")

    def directories(self, name: str) -> list[Path]:
        """The entries of a variable like PATH."""
        return [Path(entry) for entry in self.environment.get(name, "").split(os.pathsep) if entry]

    def pci_devices(self, vendor: int) -> list[Path]:
        found = self.path("/sys/bus/pci/devices").glob("*/vendor")
        return [path.parent for path in found if read_text(path).strip().lower() == hex(vendor)]

    def which(self, program: str, more: Sequence[Path] = ()) -> Path | None:
        search = os.pathsep.join(map(str, [*self.directories("PATH"), *more]))
        found = shutil.which(program, path=search)
        return Path(found) if found else None

    def run(self, command: Sequence[str | Path], libraries: Sequence[Path] = ()) -> str:
        """Return the output of a vendor's tool, or an empty string if the tool fails."""
        search = os.pathsep.join(map(str, [*libraries, *self.directories("LD_LIBRARY_PATH")]))
        try:
            result = subprocess.run(
                command,
                env={**self.environment, "LC_ALL": "C", "LD_LIBRARY_PATH": search},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TOOL_TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        return result.stdout.decode(errors="replace")
