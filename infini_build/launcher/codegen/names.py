"""What a launcher is called in C++."""

import hashlib
import re
from typing import NamedTuple


class LauncherName(NamedTuple):
    project: str
    target: str
    namespace: str
    name: str
    # Tells apart the launchers that have all those names in common.
    identity: str = ""

    @property
    def qualified(self) -> str:
        return f"{self.namespace}::{self.name}"

    @property
    def symbol(self) -> str:
        """Distinct for distinct launchers, even where joining their names would not be."""
        text = f"{self.project} {self.target} {self.qualified} {self.identity}"
        return f"infini_jit_{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def without_symbols(text: str) -> str:
    """Generated code, less what depends on a launcher's identity."""
    return re.sub(r"(?i)infini_jit_[0-9a-f]{16}", "", text)
