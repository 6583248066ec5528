"""What find_package(InfiniBuild) does: choose the device, and write the build's headers."""

import json
import platform
from pathlib import Path

from infini_build import files
from infini_build.headers import tree
from infini_build.launcher.archive import worker_archive
from infini_build.launcher.source import render_worker_source
from infini_build.launcher.spec import DeviceSettings
from infini_build.toolkits.host import Host
from infini_build.toolkits.model import Toolkit
from infini_build.toolkits.platforms import CPU, PLATFORMS
from infini_build.toolkits.request import read_switch
from infini_build.toolkits.selection import Earlier, Selection, ask_for_architecture, select

Results = dict[str, str | list[str] | list[Path]]


def _earlier(host: Host) -> Earlier | None:
    remembered = host.variables.get("_INFINI_BUILD_EARLIER")
    if not remembered:
        return None
    device, root, *cards = remembered.split(";")
    return Earlier(device, Path(root), cards)


def _write_launcher_support(
    selection: Selection, host: Host, directory: Path, *, rpath: bool
) -> None:
    processor = host.variables.get("CMAKE_SYSTEM_PROCESSOR") or platform.machine()
    devices = {CPU: DeviceSettings(CPU, [processor], {}, [], rpath)}
    if toolkit := selection.toolkit:
        devices[selection.device] = DeviceSettings(
            backend=PLATFORMS[selection.device].triton_backend,
            targets=selection.architectures,
            toolkit_environment={
                name: str(path) for name, path in toolkit.triton_environment.items()
            },
            library_path=list(map(str, toolkit.triton_library_path)),
            embed_paths=rpath,
        )
        private = tree.private_headers(selection.device, toolkit.api, toolkit.target_library)
        tree.replace_tree(private, directory / "private")
    archive = worker_archive()
    files.write_if_changed(directory / "devices.json", DeviceSettings.encode_all(devices))
    files.write_if_changed(directory / "worker.zip", archive)
    files.write_if_changed(
        directory / "worker.cc", render_worker_source(directory / "worker.zip", archive)
    )


def _summary(selection: Selection) -> str:
    text = f"Device: {selection.device} ({selection.reason})"
    if toolkit := selection.toolkit:
        name = " ".join(filter(None, [PLATFORMS[selection.device].toolkit_name, toolkit.version]))
        architectures = ", ".join(selection.architectures) or "none"
        text += f"; {name} in {toolkit.root}; architectures: {architectures}"
    return text


def _toolkit_results(selection: Selection, *, rpath: bool) -> Results:
    toolkit = selection.toolkit or Toolkit(Path(), "", "", [], [])
    unknown = selection.toolkit and not selection.architectures
    return {
        "EARLIER": [selection.device, str(toolkit.root), *selection.cards]
        if selection.toolkit
        else [],
        "NO_TARGET": ask_for_architecture(PLATFORMS[selection.device]) if unknown else "",
        "TOOLKIT_INCLUDES": toolkit.include_directories,
        "LIBRARIES": toolkit.libraries,
        "OPTIONAL_LIBRARIES": toolkit.optional_libraries,
        "LIBRARY_PATH": toolkit.run_path,
        "RUN_PATH": ("STRONG" if toolkit.strong_run_path else "PLAIN") if rpath else "NONE",
    }


def configure(host: Host, directory: Path) -> Results:
    """Fill `directory`, and give the variables that the CMake modules go on with."""
    selection = select(host, _earlier(host))
    toolkit = selection.toolkit
    devices = list(dict.fromkeys([CPU, selection.device]))
    rpath = read_switch(host, "INFINI_RPATH", default=True)
    headers = tree.runtime_headers(devices, toolkit.api if toolkit else None)
    tree.replace_tree(headers | tree.launcher_headers(selection.device), directory / "include")
    _write_launcher_support(selection, host, directory, rpath=rpath)

    sources = files.NATIVE / "src"
    other_backends = {f"{name}_backend.cc" for name in PLATFORMS if name != selection.device}
    results: Results = {
        "DIRECTORY": str(directory),
        "DEVICE": selection.device,
        "DEVICES": devices,
        "ARCHITECTURES": selection.architectures,
        "DEVICE_MARKERS": list(map(tree.marker_path, devices)),
        "DEFINITIONS": [f"WITH_{device.upper()}=1" for device in devices]
        + (toolkit.definitions if toolkit else []),
        "RUNTIME_SOURCES": sorted(
            path for path in sources.glob("*.cc") if path.name not in other_backends
        ),
        "PACKAGE_FILES": sorted(
            path for path in files.PACKAGE.rglob("*") if path.suffix in {".py", ".h"}
        ),
        "STATUS": "\n".join([*selection.notes, _summary(selection)]),
        "WARNING": "\n".join(selection.warnings),
    }
    return results | _toolkit_results(selection, rpath=rpath)


def cmake_script(results: Results, prefix: str) -> str:
    """Set each variable, and NAMES to their names. JSON's escapes are CMake's too, but for $."""
    lines = []
    for name, value in (results | {"NAMES": list(results)}).items():
        text = value if isinstance(value, str) else ";".join(map(str, value))
        quoted = json.dumps(text, ensure_ascii=False).replace("$", "\\$")
        lines.append(f"set({prefix}{name} {quoted})\n")
    return "".join(lines)
