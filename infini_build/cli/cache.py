"""The cache command."""

import argparse

from infini_build.cli.shared_flags import Commands, add_command
from infini_build.launcher.build_cache import users_directory
from infini_build.project import cache


def _amount(entries: list[cache.Entry]) -> str:
    mebibytes = sum(entry.size for entry in entries) / 2**20
    return f"{len(entries)} file{'' if len(entries) == 1 else 's'}, {mebibytes:.1f} MiB"


def _list(_: argparse.Namespace) -> None:
    entries = cache.entries(users_directory())
    for entry in entries:
        what = f"{entry.kernel} {entry.detail}" if entry.kernel else entry.path.name
        if entry.newer_version:
            what = f"{entry.path.name} (version {entry.newer_version}, from a newer infini-build)"
        if entry.fault:
            what += f" (cannot be read: {entry.fault})"
        print(
            f"{entry.kind:8} {entry.size / 1024:7.0f} KiB {entry.idle_days:4.0f} days idle  {what}"
        )
    print(f"{_amount(entries)}, in {users_directory()}")


def _remove(arguments: argparse.Namespace) -> None:
    entries = cache.entries(users_directory())
    removed = []
    for entry in entries:
        if entry.fault:
            print(f"Skipped {entry.path.name}, which cannot be read: {entry.fault}")
        elif cache.removable(entry, arguments.days):
            try:
                entry.path.unlink(missing_ok=True)
                removed.append(entry)
            except OSError as error:
                print(f"Skipped {entry.path.name}, which cannot be removed: {error.strerror}")
    print(f"Removed {_amount(removed)}, from {users_directory()}")
    if newer := [entry for entry in entries if entry.newer_version]:
        print(f"Skipped {_amount(newer)}, which a newer infini-build wrote")


def _days(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of days")
    return int(text)


def add_commands(commands: Commands) -> None:
    text = "list or remove the entries of the kernel cache"
    parser = commands.add_parser("cache", help=text, description=text, allow_abbrev=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add_command(actions, "list", _list, "show each entry")
    prune = add_command(
        actions, "prune", _remove, "remove compiled code that was not used recently"
    )
    prune.add_argument(
        "--days",
        type=_days,
        default=30,
        help="remove code that was not used for this many days (default: 30)",
    )
    clear = add_command(actions, "clear", _remove, "remove all compiled code and tuning results")
    clear.set_defaults(days=None)
