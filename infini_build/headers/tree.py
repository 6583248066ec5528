"""Assembles the include directory of a build."""

import hashlib
from pathlib import Path

from infini_build import files
from infini_build.headers import render, shared_tables
from infini_build.headers.dispatch import dispatch
from infini_build.headers.launcher_api import launcher_api
from infini_build.platforms import CPU, PLATFORMS, Platform
from infini_build.platforms.common.api import Api

_INCLUDE = files.NATIVE / "include"

Tree = dict[str, str]  # Each header's text, by the path that includes it.

_DISPATCH = "infini/rt/support/dispatch.h"
# The headers that <infini/rt.h> includes in addition to the device headers.
STABLE_INTERFACE = (
    _DISPATCH,
    "infini/rt/support/hashing.h",
    "infini/rt/support/runtime_checks.h",
    "infini/rt/support/tensor_view.h",
    "infini/rt/support/type_tables.h",
)


def marker_path(device: str) -> str:
    return f"infini/rt/{device}/device_.h"


def _fixed(pattern: str) -> Tree:
    return {
        str(path.relative_to(_INCLUDE)): files.read_text(path)
        for path in sorted(_INCLUDE.glob(pattern))
    }


def tree_digest(tree: Tree) -> str:
    return hashlib.sha256(repr(sorted(tree.items())).encode()).hexdigest()[:12]


def _api(device: str, name: str | None) -> Api | None:
    """The CPU has no table."""
    apis = PLATFORMS[device].apis
    return apis[name or next(iter(apis))] if apis else None


def _device_headers(device: str) -> list[str]:
    names = ["device_.h", "data_type_.h", "runtime_.h"]
    api = _api(device, None)
    names += ["driver_.h"] if api is None or api.driver else []
    return [f"infini/rt/{device}/{name}" for name in names]


def runtime_headers(
    devices: list[str], api_name: str | None = None, *, has_halves: bool = True
) -> Tree:
    """Return the infini/rt headers. The CPU's Runtime and Driver are source files, not tables.

    `has_halves` is false if only the vendor's compiler accepts the vendor's 16-bit floats.
    """
    tree = _fixed("infini/rt/support/*.h")
    version = "infini/rt/support/version.h"
    # The macro names an inline namespace, so that the code of two releases is never mixed.
    macro = f"#define INFINI_RT_SUPPORT_VERSION support_{tree_digest(tree)}"
    tree[version] = render.header(version, [macro])
    enumerators = "infini/rt/support/enumerators.h"
    tree[enumerators] = shared_tables.enumerators(enumerators)
    everything = []
    for device in devices:
        tree |= _fixed(f"infini/rt/{device}/*.h")
        marker, types, runtime, *driver = _device_headers(device)
        everything += [marker, types, runtime, *driver]
        api = _api(device, api_name)
        tree[marker] = render.marker(marker, device)
        tree[types] = render.data_types(types, device, api, has_halves=has_halves)
        if api:
            tree[runtime] = render.runtime(runtime, device, api)
        if api and api.driver:
            tree[driver[0]] = render.driver(driver[0], device, api, api.driver)
    tree[_DISPATCH] = dispatch(_DISPATCH, devices, api_name)
    tree["infini/rt.h"] = render.header("infini/rt.h", [*everything, *STABLE_INTERFACE])
    return tree


def launcher_headers(device: str) -> Tree:
    """Return <infini/jit.h> and the headers that it includes."""
    path = "infini/jit/device.h"
    body = f"constexpr rt::Device::Type kDevice = rt::{render.device_type(device)};"
    # An installed InfiniRT's <infini/rt.h> may not include all of the device headers.
    includes = dict.fromkeys([*_device_headers(CPU), *_device_headers(device)])
    dtype, tables = "infini/jit/dtype.h", "infini/jit/detail/tables.h"
    abi, for_c = "infini/jit/detail/abi.h", "infini/jit/c_enumerators.h"
    generated = {
        abi: shared_tables.abi(abi),
        path: render.header(path, includes, "infini::jit", body),
        dtype: shared_tables.dtype(dtype),
        tables: shared_tables.launcher_tables(tables),
        for_c: shared_tables.c_enumerators(
            for_c, files.read_text(_INCLUDE / "infini/jit/status.h")
        ),
    }
    return _fixed("infini/jit.h") | _fixed("infini/jit/**/*.h") | generated


def private_headers() -> Tree:
    """Return the headers that only the launcher's runtime includes."""
    return {"runtime_tables.h": shared_tables.runtime_tables("infini/jit/runtime_tables.h")}


def backend_headers(platform: Platform, api_name: str, target_library: str) -> Tree:
    """The private headers that an accelerator adds."""
    text = launcher_api("infini/jit/accelerator_api.h", platform, api_name, target_library)
    chosen = f'#include "backends/{platform.backend_header}"\n'
    return {"accelerator_api.h": text, "accelerator_backend.h": chosen}


def write_tree(tree: Tree, directory: Path) -> None:
    for path, text in tree.items():
        files.write_if_changed(directory / path, text)


def replace_tree(tree: Tree, directory: Path) -> None:
    """Also delete other headers, such as another device's. Use this only on our own directory."""
    write_tree(tree, directory)
    for path in directory.rglob("*.h"):
        if str(path.relative_to(directory)) not in tree:
            path.unlink()
