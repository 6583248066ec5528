"""Checks the version of Hygon's kernel driver, with the table of Hygon's own diagnostic tool."""

from collections.abc import Collection

from infini_build.toolkits.search import numbers

# Each row has a DTK release, an architecture (empty means any), and the oldest driver that works
# with that release or a later release.
_LEAST_DRIVERS = (
    ("23.10", "", "5.16.29"),
    ("24.04", "", "6.2.26"),
    ("25.04", "gfx936", "6.3.8"),
    ("26.04", "", "6.3.30"),
)


def driver_warnings(driver: str, dtk: str, cards: Collection[str]) -> list[str]:
    """`driver` looks like 6.3.16-V1.1.0c. There is no warning if either version is unknown."""
    needed = [
        least
        for release, target, least in _LEAST_DRIVERS
        if numbers(dtk) >= numbers(release) and target in {"", *cards}
    ]
    found = numbers(driver.partition("-")[0])
    if not needed or not found or found >= numbers(needed[-1]):
        return []
    return [
        f"The kernel driver has version {driver}, but DTK {dtk} needs {needed[-1]} or later on "
        "this machine.\n"
        "  Upgrade the host's driver, or choose an older DTK with DTK_ROOT."
    ]
