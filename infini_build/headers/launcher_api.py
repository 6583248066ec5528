"""Writes the header through which the launcher's runtime calls a vendor's API."""

from dataclasses import replace

from infini_build.headers.render import api_struct, error_text, header, vendor_includes
from infini_build.platforms import Platform
from infini_build.platforms.common import offered
from infini_build.platforms.common.api import Mapping


def _known_targets(platform: Platform) -> str:
    rows = "".join(
        f'    {{"{target.name}", {target.major}, '
        f"{-1 if target.minor is None else target.minor}}},\n"
        for target in platform.targets
    )
    kind = "struct KnownTarget {\n  const char* name;\n  int major;\n  int minor;  // -1: any.\n};"
    return rows and f"{kind}\nconstexpr KnownTarget kKnownTargets[] = {{\n{rows}}};"


def _target_aliases(platform: Platform) -> str:
    aliases = platform.target_aliases
    rows = "".join(f'    {{"{name}", "{target}"}},\n' for name, target in aliases.items())
    kind = "struct TargetAlias {\n  const char* reported;\n  const char* target;\n};"
    return f"{kind}\nconstexpr std::initializer_list<TargetAlias> kTargetAliases = {{\n{rows}}};"


def _tolerant(mapping: Mapping, names: offered.OfferedApi) -> Mapping:
    """Make each optional call return kNotSupported if the library does not have the function."""
    optional = {
        name: f"INFINI_JIT_OPTIONAL({mapping.call_form.format(name)})({{arguments}})"
        for name in names.calls
        if name not in offered.LAUNCHER_ESSENTIALS and name not in mapping.lacks
    }
    return replace(mapping, overrides=optional | mapping.overrides)


def launcher_api(path: str, platform: Platform, api_name: str, target_library: str) -> str:
    api = platform.apis[api_name]
    runtime, driver = api.runtime, api.driver
    if not api.is_complete:
        runtime = _tolerant(runtime, offered.LAUNCHER_RUNTIME)
        driver = driver and _tolerant(driver, offered.LAUNCHER_DRIVER)
    sections = [
        "namespace support = rt::support;",
        f"constexpr int kPlatform = {platform.number};",
        f'constexpr const char* kTargetLibrary = "{target_library}";' if target_library else "",
        _target_aliases(platform),
        _known_targets(platform),
        api_struct("struct RuntimeApi", offered.LAUNCHER_RUNTIME, runtime, error_text(runtime)),
        api_struct("struct DriverApi", offered.LAUNCHER_DRIVER, driver, "") if driver else "",
    ]
    includes = [
        *vendor_includes(api, runtime, driver or runtime),
        *("infini/rt/support/float_formats.h", "cstddef", "initializer_list", "type_traits"),
        '#include "backends/optional_call.h"',
        # In this namespace, the code for two platforms can never be merged by the linker.
        "#define INFINI_JIT_ACCELERATOR "
        f"infini::jit::detail::INFINI_JIT_RUNTIME::{platform.name}_{api_name}",
    ]
    return header(path, includes, "INFINI_JIT_ACCELERATOR", "\n\n".join(filter(None, sections)))
