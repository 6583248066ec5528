"""What find_package(InfiniBuild) does: choose the device, and write the build's headers."""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.headers import tree
from infini_build.headers.on_infinirt import on_infinirt
from infini_build.launcher.archive import with_bytecode, worker_archive
from infini_build.launcher.build_cache import BuildCache
from infini_build.launcher.codegen.source import render_worker_source
from infini_build.launcher.spec import DeviceSettings
from infini_build.model.card import Facts
from infini_build.model.formats import ABI
from infini_build.model.machines import usual_name
from infini_build.platforms import CPU, PLATFORMS
from infini_build.project.for_cmake.cmake_script import Results, cmake_script
from infini_build.project.for_cmake.device_language import language_results
from infini_build.project.slurm import compute_nodes
from infini_build.toolkits.host import Host
from infini_build.toolkits.infinirt import find_infinirt
from infini_build.toolkits.request import read_request, read_switch
from infini_build.toolkits.search import Toolkit
from infini_build.toolkits.selection import (
    DeviceChoice,
    Earlier,
    ask_for_architecture,
    card_facts,
    select,
)

# The runtime's sources, in units that compile in parallel and take about the same time. A source
# belongs to the first unit that matches it. Only "warm" units are fully optimised: they contain
# the code of a warm launch, and the checksum that a first launch waits for.
_RUNTIME_UNITS = {
    "cpu": ["launch/on_cpu.cc"],
    "accelerator": ["launch/on_accelerator.cc"],
    # The worker's archive is a separate object file, which a NO_JIT program does not link.
    "worker": [],
    "warm_calls": [
        f"arguments/{name}.cc" for name in ("arithmetic", "composite", "descriptor", "intern")
    ],
    "warm_batches": ["batches/*.cc", "storage/cache_file.cc"],
    "operators": ["operators/*.cc"],  # Only a target that has an operator gets this unit.
    "cold_launch": ["launch/*.cc"],
    "cold_calls": ["arguments/*.cc", "backends/*.cc"],
    "cold_tuner": ["tuning/tuner.cc", "tuning/upkeep.cc"],
    "cold_tuning": ["tuning/*.cc", "support/*.cc"],
    "cold_variants": ["variants/*.cc", "storage/*.cc"],
}


def _select(host: Host, report: Callable[[str], None]) -> tuple[DeviceChoice, Earlier | None, str]:
    """Return the choice, what was known about the cards, and the srun options that found them."""
    options = compute_nodes.options_to_ask_with(host)
    if not options:
        earlier = Earlier.read(host.variables)
        selection = select(host, earlier)
        kept = earlier and earlier.device == selection.device
        return selection, earlier, host.variables.get("_INFINI_BUILD_ASKED", "") if kept else ""
    if learned := compute_nodes.ask(host, options, report):
        selection = select(host, learned)
        if read_request(host).device is None:
            selection = replace(selection, reason="the compute nodes have its card")
        return selection, learned, options
    selection = select(host)
    return replace(selection, warnings=[compute_nodes.NO_CARD]), None, ""


def device_settings(
    selection: DeviceChoice, facts: dict[str, Facts], host: Host, *, rpath: bool
) -> dict[str, DeviceSettings]:
    """Return the settings of each of the build's devices that supports launchers."""
    processor = usual_name(host.variables.get("CMAKE_SYSTEM_PROCESSOR") or platform.machine())
    devices = {CPU: DeviceSettings(CPU, [processor], {}, [], rpath)}
    if (toolkit := selection.toolkit) and selection.platform.triton_backend:
        devices[selection.device] = DeviceSettings(
            device=selection.device,
            targets=selection.architectures,
            toolkit_environment={
                name: str(path) for name, path in toolkit.triton_environment.items()
            },
            library_path=list(map(str, toolkit.triton_library_path)),
            embed_paths=rpath,
            toolkit_version=toolkit.api_version or toolkit.version,
            cards=facts,
        )
    return devices


def _write_launcher_support(
    selection: DeviceChoice, devices: dict[str, DeviceSettings], directory: Path
) -> None:
    """Write the files that launchers need."""
    private = tree.private_headers()
    if (toolkit := selection.toolkit) and selection.platform.triton_backend:
        private |= tree.backend_headers(selection.platform, toolkit.api, toolkit.target_library)
    tree.replace_tree(private, directory / "private")
    archive = worker_archive()
    files.write_if_changed(directory / "devices.json", DeviceSettings.encode_all(devices))
    carried, own = directory / "worker.zip", directory / "build_worker.zip"
    if not (own.is_file() and carried.is_file() and carried.read_bytes() == archive):
        files.write(own, with_bytecode(own))
        files.write(carried, archive)
    files.write_if_changed(directory / "worker.cc", render_worker_source(carried, archive))


def _device_summary(selection: DeviceChoice) -> str:
    text = f"{selection.device} ({selection.reason})"
    if toolkit := selection.toolkit:
        name = " ".join(filter(None, [selection.platform.toolkit_name, toolkit.version]))
        text += f"; {name} in {toolkit.root}"
        if selection.platform.triton_backend:
            text += f"; architectures: {', '.join(selection.architectures) or 'none'}"
    return text


def _status(selection: DeviceChoice, notes: list[str]) -> str:
    lines = [*notes, f"Device: {_device_summary(selection)}"]
    if selection.toolkit and selection.platform.secondary:
        lines.append("This platform is untested on hardware. Run `infini-build doctor` to test it.")
    return "\n".join(lines)


def _rt_results(selection: DeviceChoice, devices: list[str], *, rpath: bool) -> Results:
    """Return the variables that define InfiniBuild::rt. An installed package has a copy of them."""
    toolkit = selection.toolkit or Toolkit(Path(), "", "", [], [])
    nvcc = toolkit.device_compiler
    return {
        "ABI": str(ABI),
        "DEVICE": selection.device,
        "DEFINITIONS": [f"WITH_{device.upper()}=1" for device in devices],
        "TOOLKIT_ROOT": [toolkit.root] if selection.toolkit else [],
        "CUDA_ROOT": [nvcc.parents[1]] if nvcc else [],
        "ROOT_VARIABLE": selection.platform.root_variable if selection.toolkit else "",
        "API": toolkit.api,
        "TOOLKIT_INCLUDES": toolkit.include_directories,
        "LIBRARIES": toolkit.libraries,
        "OPTIONAL_LIBRARIES": toolkit.optional_libraries,
        "LIBRARY_PATH": toolkit.run_path,
        "RUN_PATH": ("STRONG" if toolkit.strong_run_path else "PLAIN") if rpath else "NONE",
    }


def _launcher_results(selection: DeviceChoice, directory: Path) -> Results:
    """Return the variables that infini_add_jit_launcher reads."""
    root = files.NATIVE / "src"
    results: Results = {"RUNTIME_DIRECTORY": [root], "RUNTIME_UNITS": list(_RUNTIME_UNITS)}
    taken: set[Path] = set()
    for unit, patterns in _RUNTIME_UNITS.items():
        sources = {path for pattern in patterns for path in root.glob(pattern)} - taken
        results[f"SOURCES_{unit}"] = sorted(sources)
        taken |= sources
    results["SOURCES_worker"] = [directory / "worker.cc"]
    if selection.platform.triton_backend:
        if selection.toolkit and not selection.architectures:
            results["NO_LAUNCHER"] = ask_for_architecture(selection.platform, selection.cards)
        return results
    able = ", ".join(name for name, each in PLATFORMS.items() if each.triton_backend)
    refusal = (
        f"infini_add_jit_launcher does not support {selection.device} (chosen because: "
        f"{selection.reason}). It supports: {able}.\n  Give this launcher DEVICE cpu, or build "
        "the project with -DINFINI_DEVICE=cpu. InfiniBuild::rt works without a launcher."
    )
    return results | {"NO_LAUNCHER": refusal}


def _has_halves(host: Host, selection: DeviceChoice) -> bool:
    """Whether the project's C++ compiler accepts the vendor's headers for 16-bit floats."""
    toolkit, compiler = selection.toolkit, host.variables.get("CMAKE_CXX_COMPILER")
    api = selection.platform.apis[toolkit.api] if toolkit else None
    if not (toolkit and compiler and api and api.halves and api.halves[0].compiler):
        return True
    names = [api.runtime.headers[0], *(half.header for half in api.halves)]
    command = [compiler, "-std=c++17", "-fsyntax-only", "-xc++", os.devnull]
    command += [f"-isystem{path}" for path in toolkit.include_directories]
    command += [f"-include{name}" for name in names]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _runtime_headers(host: Host, selection: DeviceChoice, devices: list[str]) -> tree.Tree:
    api = selection.toolkit.api if selection.toolkit else None
    headers = tree.runtime_headers(devices, api, has_halves=_has_halves(host, selection))
    infinirt = find_infinirt(host)
    if infinirt is None:
        return headers
    if api and (refusal := selection.platform.apis[api].infinirt_refusal):
        raise BuildError(refusal)
    return on_infinirt(headers, infinirt.include_directories, infinirt.devices[0])


def _files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.rglob("*") if path.suffix in {".py", ".h", ".cc"})


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, paths))).hexdigest()


def _runtime_digest(headers: tree.Tree) -> str:
    """It is the same for every platform, because a platform's code has its own namespace."""
    common = headers.keys() - {"infini/jit/device.h", "infini/rt/support/dispatch.h"}
    shared = ("infini/jit", "infini/rt/support/", "infini/rt/cpu/")
    used = {path: headers[path] for path in common if path.startswith(shared)}
    return _digest(_files(files.NATIVE)) + tree.tree_digest(used | tree.private_headers())


def _cache_notes() -> list[str]:
    try:
        BuildCache.of_user(lambda _: None)
    except BuildError as error:
        return [f"{error} Until then, each build directory compiles everything again."]
    return []


def configure(host: Host, directory: Path, report: Callable[[str], None]) -> Results:
    """Fill `directory`, and return the variables that the CMake modules need."""
    selection, known, asked = _select(host, report)
    facts = card_facts(host, selection, known)
    devices = list(dict.fromkeys([CPU, selection.device]))
    rpath = read_switch(host, "INFINI_RPATH", default=True)
    use_cache = read_switch(host, "INFINI_BUILD_CACHE", default=True)
    notes = [*selection.notes, *(_cache_notes() if use_cache else [])]
    headers = _runtime_headers(host, selection, devices)
    headers |= tree.launcher_headers(selection.device)
    tree.replace_tree(headers, directory / "include")
    _write_launcher_support(
        selection, device_settings(selection, facts, host, rpath=rpath), directory
    )
    package_files = _files(files.PACKAGE)
    # A new hash generates every launcher again.
    files.write_if_changed(directory / "package.sha256", _digest(package_files))

    rt, toolkit = _rt_results(selection, devices, rpath=rpath), selection.toolkit
    results: Results = {
        "RT_SCRIPT": cmake_script(rt),
        "DIRECTORY": str(directory),
        "EARLIER": [selection.device, str(toolkit.root), *selection.cards] if toolkit else [],
        "DEVICES": devices,
        "ASKED": asked,
        "CARD_FACTS": json.dumps(facts),
        "ARCHITECTURES": selection.architectures,
        "DEVICE_MARKERS": list(map(tree.marker_path, devices)),
        "PACKAGE_FILES": package_files,
        "RUNTIME_DIGEST": _runtime_digest(headers),
        "DEVICE_SUMMARY": _device_summary(selection),
        "STATUS": _status(selection, notes),
        "NOTICE": "\n".join(selection.unused_toolkits),
        "USE_CACHE": "ON" if use_cache else "",
        "WARNING": "\n".join(selection.warnings),
    }
    return (
        results
        | _launcher_results(selection, directory)
        | rt
        | language_results(selection, directory)
    )
