"""The C++ names and symbols of a launcher."""

import hashlib
import re
from typing import NamedTuple

from infini_build.model.formats import ABI


class LauncherName(NamedTuple):
    project: str
    target: str
    namespace: str
    name: str
    # Distinguishes launchers for which all four names above are equal.
    identity: str = ""

    @property
    def qualified(self) -> str:
        return f"{self.namespace}::{self.name}"

    @property
    def symbol(self) -> str:
        """Different launchers get different symbols, even if their joined names would be equal."""
        text = f"{self.project} {self.target} {self.qualified} {self.identity}"
        return f"infini_jit_{hashlib.sha256(text.encode()).hexdigest()[:16]}"

    @property
    def exports(self) -> str:
        """The symbol that a SHARED target exports."""
        return f"{self.symbol}_abi{ABI}_exports"


def without_symbols(text: str) -> str:
    """Return generated code without the symbols, which depend on the launcher's identity."""
    return re.sub(r"(?i)infini_jit_[0-9a-f]{16}", "", text)
