"""Writes the header through which the launcher's runtime calls a vendor's API."""

from dataclasses import replace

from infini_build.headers import offered
from infini_build.headers.render import api_struct, header, vendor_includes
from infini_build.headers.tables import Api, Mapping
from infini_build.model.targets import HIP_ALIASES, VENDOR_TARGETS


def _known_targets(backend: str) -> str:
    rows = "".join(
        f'    {{"{target.name}", {target.major}, '
        f"{-1 if target.minor is None else target.minor}}},\n"
        for target in VENDOR_TARGETS.get(backend, ())
    )
    kind = "struct KnownTarget {\n  const char* name;\n  int major;\n  int minor;  // -1: any.\n};"
    return rows and f"{kind}\nconstexpr KnownTarget kKnownTargets[] = {{\n{rows}}};"


def _target_aliases() -> str:
    rows = "".join(f'    {{"{name}", "{target}"}},\n' for name, target in HIP_ALIASES.items())
    kind = "struct TargetAlias {\n  const char* reported;\n  const char* target;\n};"
    return f"{kind}\nconstexpr TargetAlias kTargetAliases[] = {{\n{rows}}};"


def _tolerant(mapping: Mapping, names: offered.OfferedApi) -> Mapping:
    """Make each optional call return kNotSupported if the library does not have the function."""
    optional = {
        name: f"INFINI_JIT_OPTIONAL({mapping.call_form.format(name)})({{arguments}})"
        for name in names.calls
        if name not in offered.LAUNCHER_ESSENTIALS and name not in mapping.lacks
    }
    return replace(mapping, overrides=optional | mapping.overrides)


def launcher_api(path: str, api: Api, backend: str, target_library: str) -> str:
    if api.driver is None:
        raise ValueError("a launcher needs a table with a driver")
    describe = api.runtime.call_form.format("GetErrorString")
    text = f"  static const char* GetErrorString(Error error) {{ return {describe}(error); }}"
    runtime, driver = api.runtime, api.driver
    # NVIDIA's runtime library has every call, and NVIDIA's driver library is not linked at all.
    if backend != "cuda":
        runtime = _tolerant(runtime, offered.LAUNCHER_RUNTIME)
        driver = _tolerant(driver, offered.LAUNCHER_DRIVER)
    sections = [
        f'constexpr const char* kTargetLibrary = "{target_library}";' if target_library else "",
        _target_aliases() if backend == "hip" else _known_targets(backend),
        api_struct("struct RuntimeApi", offered.LAUNCHER_RUNTIME, runtime, text),
        api_struct("struct DriverApi", offered.LAUNCHER_DRIVER, driver, ""),
    ]
    includes = [*vendor_includes(api, api.runtime, api.driver), "cstddef"]
    includes.append('#include "backends/optional_call.h"')
    return header(
        path,
        includes,
        "infini::jit::detail::INFINI_JIT_RUNTIME",
        "\n\n".join(filter(None, sections)),
    )
