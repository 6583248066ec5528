"""Writes the tables of `model/` as C++, so that both languages use the same tables."""

import re
import textwrap
from collections.abc import Iterable

from infini_build.headers.render import header
from infini_build.model import descriptors, protocol, variables
from infini_build.model.description import MOST_ARGUMENTS
from infini_build.model.dtypes import INFINIRT_TYPES, TYPES
from infini_build.model.formats import (
    ABI,
    CACHE_FILE_VERSIONS,
    CACHE_MEBIBYTES,
    MODULE_FILE_KIND,
    RECORDING_VERSION,
    SAVED_CALL_VERSION,
)
from infini_build.model.operations import LAUNCH_FACTS, OPERATIONS, PYTHON_TYPES, cpp_name
from infini_build.platforms import PLATFORMS


def _list(head: str, items: Iterable[str]) -> str:
    return f"{head} {{\n" + "".join(f"  {item},\n" for item in items) + "};"


def _macro(name: str, items: Iterable[str]) -> str:
    return " \\\n  ".join([f"#define {name}", *textwrap.wrap(", ".join(items), 76)])


def enumerators(path: str) -> str:
    """Return the macros that define Device::Type, DataType and their tables."""
    devices = sorted(PLATFORMS, key=lambda name: PLATFORMS[name].number)
    macros = [
        _macro("INFINI_RT_DEVICE_TYPES", (f"k{name.capitalize()}" for name in devices)),
        _macro("INFINI_RT_DEVICE_NAMES", (f'"{name}"' for name in devices)),
        _macro("INFINI_RT_DATA_TYPES", (TYPES[name].cpp for name in INFINIRT_TYPES)),
        _macro("INFINI_RT_DATA_TYPE_SIZES", (str(TYPES[name].size) for name in INFINIRT_TYPES)),
        _macro("INFINI_RT_DATA_TYPE_NAMES", (f'"{TYPES[name].triton}"' for name in INFINIRT_TYPES)),
    ]
    return header(path, macros)


def abi(path: str) -> str:
    return header(path, [f"#define INFINI_JIT_ABI abi{ABI}"])


def dtype(path: str) -> str:
    members = "".join(f"  {facts.cpp},  // tl.{facts.triton}\n" for facts in TYPES.values())
    body = (
        f"// The first {len(INFINIRT_TYPES)} have the same numbers as in infini::rt::DataType.\n"
        f"enum class DType : std::uint8_t {{\n{members}}};"
    )
    return header(path, ["cstdint"], "infini::jit", body)


def c_enumerators(path: str, status_header: str) -> str:
    """Return DType and StatusCode for C. The codes are read from status.h, which documents them."""

    def enumeration(prefix: str, names: Iterable[str]) -> str:
        return _list("enum", (f"{prefix}{name.upper()} = {i}" for i, name in enumerate(names)))

    codes = re.findall(r"^  k(\w+) = \d", status_header, re.MULTILINE)
    sections = [
        enumeration("INFINI_JIT_DTYPE_", (facts.triton for facts in TYPES.values())),
        enumeration("INFINI_JIT_", (re.sub(r"(?<=.)(?=[A-Z])", "_", code) for code in codes)),
    ]
    return header(path, [], body="\n\n".join(sections))


def launcher_tables(path: str) -> str:
    """Return the tables that a launcher's header and source need."""
    rows = (
        f'{{"{name}", {facts.size}, {-1 if facts.dlpack is None else facts.dlpack}}}'
        for name, facts in TYPES.items()
    )
    facts = ["const char* name;  // In a signature.", "int size;", "int dlpack_code;  // Or -1."]
    sections = [
        f"constexpr std::size_t kMaxArguments = {MOST_ARGUMENTS};",
        f"constexpr int kSavedCallVersion = {SAVED_CALL_VERSION};",
        f"constexpr unsigned kDTypeCount = {len(TYPES)};",
        "struct DTypeFacts {\n" + "".join(f"  {line}\n" for line in facts) + "};",
        _list("// Indexed by DType.\nconstexpr DTypeFacts kDTypes[kDTypeCount] =", rows),
        _list(
            "// A heuristic's operations.\nenum class Op : std::uint8_t", map(cpp_name, OPERATIONS)
        ),
        _list("enum class PythonType : std::uint8_t", map(cpp_name, PYTHON_TYPES)),
        _list("enum class CardFact : std::uint8_t", map(cpp_name, LAUNCH_FACTS.values())),
        _list("constexpr const char* kCardFactNames[] =", (f'"{name}"' for name in LAUNCH_FACTS)),
    ]
    return header(path, ["cstddef", "cstdint"], "infini::jit::detail", "\n\n".join(sections))


def runtime_tables(path: str) -> str:
    """Return the tables that only the compiled runtime needs."""

    def strings(name: str, items: Iterable[str]) -> str:
        return _list(f"constexpr std::string_view {name}[] =", (f'"{item}"' for item in items))

    def parts(name: str, layout: Iterable[tuple[str, int]]) -> str:
        items = (f"DescriptorPart::{cpp_name(part)}" for part, _ in layout)
        return _list(f"constexpr DescriptorPart {name}[] =", items)

    versions = {f"{kind.title()}File": number for kind, number in CACHE_FILE_VERSIONS.items()}
    words = {name: word for name, word in vars(protocol).items() if isinstance(word, bytes)}
    sections = [
        "\n".join(
            f"constexpr int k{name}Version = {number};"
            for name, number in (versions | {"Recording": RECORDING_VERSION}).items()
        ),
        f'constexpr char kModuleFileKind[] = "{MODULE_FILE_KIND}";',
        f'constexpr char kDumpVariable[] = "{variables.DUMP_VARIABLE}";',
        f"constexpr int kCacheMebibytes = {CACHE_MEBIBYTES};",
        f"constexpr int kMostCompilers = {protocol.MOST_COMPILERS};",
        _list("enum class DescriptorPart : char", map(cpp_name, descriptors.counts(0, 0))),
        parts("kMappedDescriptor", descriptors.MAPPED),
        parts("kPlainDescriptor", descriptors.PLAIN),
        strings("kVariablesThatChangeCode", variables.CHANGE_CODE),
        strings("kVariablesThatChangeNoCode", variables.CHANGE_NO_CODE),
        strings("kWorkerVariables", (f"{n}={v}" for n, v in variables.WORKER_VARIABLES.items())),
        "namespace protocol {\n"
        + "".join(
            f'constexpr char k{n.title()}[] = "{word.decode()}";\n' for n, word in words.items()
        )
        + "}  // namespace protocol",
    ]
    return header(path, ["string_view"], "infini::jit::detail", "\n\n".join(sections))
