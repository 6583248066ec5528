"""The accelerators that can be chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from infini_build.toolkits import cuda, dtk, hygon
from infini_build.toolkits.host import Host
from infini_build.toolkits.model import CompilerSettings, Search, Toolkit

CPU = "cpu"
# InfiniRT has switches for these too. Building for the CPU in their place would be a surprise.
UNSUPPORTED = ("cambricon", "ascend", "metax", "moore", "iluvatar", "thead", "mars")


@dataclass(frozen=True)
class Platform:
    name: str
    toolkit_name: str
    card_name: str
    root_variable: str
    example_architecture: str
    triton_backend: str
    find_toolkit: Callable[[Host, Path | None], Search[Toolkit]]
    find_cards: Callable[[Host, Toolkit | None], list[str]]
    read_architecture: Callable[[str], str | None]
    compiler_settings: Callable[[list[str]], CompilerSettings]
    describe: Callable[[Host, Toolkit | None], dict[str, str]]  # More facts, for doctor.


NVIDIA = Platform(
    name="nvidia",
    toolkit_name="CUDA toolkit",
    card_name="NVIDIA GPU",
    root_variable=cuda.ROOT_VARIABLE,
    example_architecture="sm_90",
    triton_backend="cuda",
    find_toolkit=cuda.find_toolkit,
    find_cards=cuda.find_cards,
    read_architecture=cuda.read_architecture,
    compiler_settings=cuda.compiler_settings,
    describe=cuda.describe,
)
HYGON = Platform(
    name="hygon",
    toolkit_name="DTK",
    card_name="DCU",
    root_variable=dtk.ROOT_VARIABLE,
    example_architecture="gfx936",
    triton_backend="hip",
    find_toolkit=hygon.find_toolkit,
    find_cards=hygon.find_cards,
    read_architecture=hygon.read_architecture,
    compiler_settings=hygon.compiler_settings,
    describe=hygon.describe,
)
PLATFORMS = {platform.name: platform for platform in (NVIDIA, HYGON)}
DEVICES = (CPU, *PLATFORMS)
