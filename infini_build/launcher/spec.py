"""Reads one call of infini_add_jit_launcher or infini_add_operator, from CMake's JSON file."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.names import LauncherName
from infini_build.launcher.operators.keywords import read_operator
from infini_build.model.card import Facts, read_fact
from infini_build.model.debugging import debug_flags
from infini_build.model.job import Job, Tuning
from infini_build.model.signature import split_items
from infini_build.platforms import ACCELERATORS, PLATFORMS


@dataclass(frozen=True)
class DeviceSettings:
    """The settings that the configure step chose for one device's launchers."""

    device: str
    targets: list[str]
    toolkit_environment: dict[str, str]
    library_path: list[str]
    # Packagers turn this off. The build then uses the toolkit's paths, but does not embed them.
    embed_paths: bool
    toolkit_version: str = ""
    # The facts about the cards that the configure step found, by architecture.
    cards: dict[str, Facts] = field(default_factory=dict)

    @staticmethod
    def encode_all(devices: "dict[str, DeviceSettings]") -> str:
        return json.dumps({name: asdict(settings) for name, settings in devices.items()}, indent=1)


@dataclass(frozen=True)
class Spec:
    path: Path
    settings_files: list[Path]  # The other files that the configure step wrote for this launcher.
    launcher: LauncherName
    job: Job
    signatures: list[str]
    optional: list[str]
    recordings: list[Path]
    no_jit: bool
    c_api: bool
    is_shared: bool
    # Whether a caller may be linked outside this build, such as a caller in a static library.
    callers_travel: bool
    python: str
    device: DeviceSettings
    use_cache: bool  # Whether to use the user's cache, instead of a cache in the build directory.
    archive: Path
    header: Path
    source: Path
    # For a launcher of an operator, the calls to embed. See TracedKernel.
    traced_calls: list[dict[str, list[str]]] = field(default_factory=list)

    @property
    def c_files(self) -> tuple[Path, Path]:
        """The header and the source of the C interface."""
        return self.header.parent / "c" / self.header.name, self.source.with_suffix(".c_api.cc")

    @property
    def own_directory(self) -> Path:
        """Our own directory in the build tree, which all its launchers share."""
        return self.archive.parent


def call_site(path: Path) -> str:
    """Find the call's command, file and line. CMake does not tell a function its caller's line."""
    fields = files.read_cmake_json(path)
    text = re.sub(r"#.*", "", files.read_text(Path(fields["list_file"])))
    command = "infini_add_operator" if "FUNCTION" in fields["call"] else "infini_add_jit_launcher"
    starts = [match.start() for match in re.finditer(rf"\b{command}\s*\(", text, re.IGNORECASE)]
    wanted = {fields["target"], *(word for words in fields["call"].values() for word in words)}

    def likeness(start: int) -> int:
        call = re.split(r"\)\s*\n\s*\w+\s*\(", text[start:], maxsplit=1)[0]
        return sum(bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", call)) for word in wanted)

    line = f":{text.count(chr(10), 0, max(starts, key=likeness)) + 1}" if starts else ""
    return f"{command}, at {fields['list_file']}{line}"


def _pairs(call: dict[str, list[str]], keyword: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in call.get(keyword, []):
        name, equals, value = item.partition("=")
        name = name.strip()
        if not equals or not name.isidentifier():
            raise BuildError(
                f"'{item}', in {keyword}, is not NAME=VALUE.\n"
                f"  Write it with no spaces, as in {example}. If you meant a keyword, check its "
                "spelling."
            )
        if pairs.setdefault(name, value) != value:
            raise BuildError(
                f"{keyword} gives {name} twice, as {pairs[name]} and as {value}.\n"
                "  Remove one of the two values."
            )
    return pairs


def _cards(call: dict[str, list[str]], device: DeviceSettings) -> dict[str, Facts]:
    """A fact in CARD applies to all architectures, unless it is written as sm_90:processors=132."""
    items: dict[str, list[str]] = {}
    for item in call.get("CARD", []):
        prefix = re.match(r"(\w+):", item)
        items.setdefault(prefix[1] if prefix else "", []).append(
            item[prefix.end() :] if prefix else item
        )
    for architecture in items.keys() - {""}:
        if not any(
            each.read_architecture(architecture) == architecture for each in ACCELERATORS.values()
        ):
            raise BuildError(
                f"'{architecture}', in CARD, is not an architecture.\n"
                "  Write it as in sm_90:processors=132 or gfx936:processors=80."
            )
    given = {}
    for architecture, words in items.items():
        pairs = _pairs({"CARD": words}, "CARD", "processors=132")
        try:
            given[architecture] = {fact: read_fact(fact, text) for fact, text in pairs.items()}
        except ValueError as error:
            raise BuildError(f"In CARD, {error}") from None
    return {
        target: device.cards.get(target, {}) | given.get("", {}) | given.get(target, {})
        for target in device.targets
    }


def _config(text: str) -> dict[str, str]:
    items = [item for item in split_items(text) if item]
    for item in items or [text]:
        if not re.fullmatch(r"\w+\s*=.+", item, re.DOTALL):
            raise BuildError(
                f"'{item}', in CONFIGS, is not NAME=VALUE.\n  Write each config in quotes, as in "
                '"BLOCK=64, num_warps=4". If you meant a keyword, check its spelling.'
            )
    pairs = _pairs({"CONFIGS": items}, "CONFIGS", "BLOCK=64")
    return {name: value.strip() for name, value in pairs.items()}


def _tuning(call: dict[str, list[str]]) -> Tuning | None:
    keywords = ("TUNE_BY", "RESET_TO_ZERO", "RESTORE_VALUE")
    if configs := list(map(_config, call.get("CONFIGS", []))):
        return Tuning(configs, *(list(dict.fromkeys(call.get(word, []))) for word in keywords))
    for keyword in filter(call.__contains__, ("CONFIGS", *keywords)):
        raise BuildError(
            f"{keyword} is given, but there is no config.\n  List the configs, as in CONFIGS "
            f'"BLOCK=64, num_warps=4" "BLOCK=128, num_warps=8", or remove {keyword}.'
        )
    return None


def _import_mode(call: dict[str, list[str]]) -> str:
    mode = call.get("IMPORT", [""])[0]
    if mode not in {"", "full", "lean"}:
        raise BuildError(
            f"IMPORT is '{mode}', which is not an import mode.\n"
            "  Write IMPORT full or IMPORT lean, or remove IMPORT to try both modes."
        )
    return mode


def _cpp_name(call: dict[str, list[str]], keyword: str, default: str) -> str:
    """Reject a given name that C++ does not allow. A default name is changed to a valid name."""
    if keyword not in call:
        return cpp.identifier(default)
    given = call[keyword][0]
    parts = given.split("::") if keyword == "NAMESPACE" else [given]
    if any(cpp.identifier(part) != part for part in parts):
        usable = "::".join(map(cpp.identifier, parts))
        raise BuildError(
            f"{keyword} '{given}' is not a name that C++ allows.\n"
            f"  Choose another name, such as {usable}."
        )
    return given


def read_spec(path: Path) -> Spec:
    fields = files.read_cmake_json(path)
    call: dict[str, list[str]] = fields["call"]
    device = DeviceSettings(**files.read_cmake_json(Path(fields["devices"]))[fields["device"]])
    target = files.read_cmake_json(Path(fields["target_facts"]))
    kernel = (call.get("KERNEL") or call["FUNCTION"])[0]
    constants = _pairs(call, "CONSTANTS", "BLOCK=1024")
    launcher = LauncherName(
        project=fields["project"],
        target=fields["target"],
        namespace=_cpp_name(call, "NAMESPACE", fields["target"]),
        name=_cpp_name(call, "NAME", kernel.rpartition(".")[2]),
    )
    job = Job(
        name=launcher.qualified,
        kernel=kernel,
        device=device.device,
        source=fields["kernel_file"],
        module=call.get("MODULE", [""])[0],
        search_path=fields["search_path"],
        constants=constants,
        options=_pairs(call, "OPTIONS", "num_warps=8"),
        from_caller=list(dict.fromkeys(call.get("FROM_CALLER", []))),
        do_not_specialize=call.get("DO_NOT_SPECIALIZE", []),
        no_autotune="NO_AUTOTUNE" in call,
        overlap="OVERLAP" in call,
        tuning=_tuning(call),
        operator=read_operator(call, list(constants)) if "FUNCTION" in call else None,
        environment=_pairs(call, "ENVIRONMENT", "TRITON_DEBUG=1"),
        import_mode=_import_mode(call),
        cards=_cards(call, device),
        toolkit_version=device.toolkit_version,
        toolkit_environment=device.toolkit_environment,
        compiler=[*target["compiler"], *debug_flags(target["debug_flags"])]
        if PLATFORMS[device.device].is_cpu
        else [],
        path_map=dict(pair.rpartition("=")[::2] for pair in target["prefix_maps"]),
    )
    return Spec(
        path=path,
        settings_files=[Path(fields[name]) for name in ("devices", "target_facts", "package")],
        launcher=launcher,
        job=job,
        signatures=call.get("SIGNATURES", []),
        optional=call.get("OPTIONAL", []),
        recordings=[Path(fields["search_path"][0], name) for name in call.get("RECORDING", [])],
        no_jit="NO_JIT" in call,
        c_api="C_API" in call,
        is_shared=fields["type"] == "SHARED_LIBRARY",
        callers_travel=target["callers_travel"],
        python=fields["python"],
        device=device,
        use_cache=bool(fields["use_cache"]),
        archive=Path(fields["archive"]),
        header=Path(fields["header"]),
        source=Path(fields["source"]),
    )
