"""What every platform knows. The defaults fit a vendor whose toolkit and Triton imitate CUDA's."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...model.cache_file import Binary
from . import binaries
from .api import Api
from .layout import ToolkitLayout

CUDA_CARDS = "CUDA_VISIBLE_DEVICES"
OR_ANOTHER_PYTHON = "If another Python has that Triton, set INFINI_JIT_PYTHON to that Python."


class Target(NamedTuple):
    """An architecture, on a platform whose cards report only two numbers."""

    name: str  # The name that the vendor's compiler uses.
    major: int  # What the vendor's own runtime reports.
    minor: int | None  # None: the whole family runs the same code.
    triton_arch: int
    warp_size: int
    aliases: tuple[str, ...] = ()


class TritonTarget(NamedTuple):
    """The fields of Triton's GPUTarget."""

    backend: str
    arch: int | str
    warp_size: int


class UnusableTriton(NamedTuple):
    """What is known about a Triton that cannot compile anything for an architecture."""

    architecture: str
    cause: str  # The compiler's error message.
    is_upstream: bool
    toolkit_environment: Mapping[str, str]


class Compiled(NamedTuple):
    """What Triton made of a kernel."""

    binary: Binary  # Lists both scratch pointers, even if the code does not use them.
    stages: dict[str, str]  # The text of each of Triton's stages, such as "ptx".
    metadata: Mapping[str, object]
    options: Mapping[str, object]


class Platform:
    name: str
    number: int  # Its value in InfiniRT's Device::Type.
    vendor: str
    # True if our own translator compiles the kernels, and they run on the host.
    is_cpu = False

    # The toolkit and the cards.

    toolkit_name = ""
    card_name = ""
    # A layout, or the name of the module in `toolkits/` that finds the toolkit.
    toolkit: ToolkitLayout | str = ""
    # Detection chooses this platform only if no other platform has both a card and a toolkit.
    secondary = True
    # The first of these variables that is set lists the cards that a program may use.
    card_variables: tuple[str, ...] = (CUDA_CARDS,)
    # One of `card_variables`. It renumbers the cards that it selects, and the first variable in
    # `card_variables` then uses the new numbers.
    renumbering_variable = ""
    cmake_language = ""  # CMAKE_<language>_ARCHITECTURES names architectures of this platform.
    architectures_alias = ""  # Another name for INFINI_ARCHITECTURES.
    apis: Mapping[str, Api] = {}  # The first is the default.
    # Each row has a release of the toolkit, an architecture (empty means any), and the oldest
    # kernel driver that works with that release or a later release.
    least_drivers: tuple[tuple[str, str, str], ...] = ()

    @property
    def root_variable(self) -> str:
        assert isinstance(self.toolkit, ToolkitLayout)
        return self.toolkit.variables[0]

    # The architectures.

    targets: tuple[Target, ...] = ()
    # The architecture to build for, by the name that a card reports instead.
    target_aliases: Mapping[str, str] = {}

    @property
    def example_architectures(self) -> list[str]:
        """The usual architecture, and then one for each further back end of Triton."""
        return [target.name for target in self.targets[:1]]

    def _target(self, name: str) -> Target | None:
        return next((each for each in self.targets if name in {each.name, *each.aliases}), None)

    def read_architecture(self, text: str) -> str | None:
        """Return the usual spelling, or None if the architecture is not this platform's."""
        target = self._target(text.lower())
        return target.name if target else None

    def is_usual(self, architecture: str) -> bool:
        """Whether this platform comes first, if another platform has that architecture too."""
        return False

    def is_too_old(self, architecture: str) -> bool:
        return False

    def card_facts(self, architecture: str) -> dict[str, int]:
        """Return the facts that every card of an architecture has. See model/card.py."""
        target = self._target(architecture)
        assert target
        major, minor = divmod(target.triton_arch, 10)
        return {"major": major, "minor": minor, "warp_size": target.warp_size}

    # Triton.

    triton_backend = ""  # Empty if the platform has no launcher. It is a part of the cache keys.
    backend_header = "vendor_backend.h"  # Its Backend class, in native/src/backends.
    needs_vendors_triton = True
    dot_needs_more_tools = False  # True if a Triton may compile everything except a tl.dot.
    # The programs that Triton runs. They are on PATH, or among the toolkit's programs.
    compiler_programs: tuple[str, ...] = ()
    has_tensor_maps = False  # True if its Backend can encode a descriptor for the card.
    # Options that Triton's JIT would guess from one call, and that a launcher does not check.
    fixed_options: Mapping[str, object] = {}
    triton_variables: Mapping[str, str] = {}  # Every compile has these environment variables.
    # Options that a project may give with any Triton. Each has a sample value that shows its type,
    # or None if it accepts several types.
    options: Mapping[str, object] = {}
    # The same, for options that only some releases of the vendor's Triton have.
    vendor_options: Mapping[str, object] = {}
    # The card's fact for each further property that Triton's driver reports.
    driver_properties: Mapping[str, str] = {}

    def triton_targets(self, architecture: str, backends: Collection[str]) -> list[TritonTarget]:
        """Return Triton's possible names for an architecture. `backends` are those installed."""
        target = self._target(architecture)
        assert target
        return [TritonTarget(self.triton_backend, target.triton_arch, target.warp_size)]

    def architecture_of(self, triton_arch: int | str) -> str:
        names = (target.name for target in self.targets if target.triton_arch == triton_arch)
        return next(names, str(triton_arch))

    def usable_options(self, of_backend: Collection[str]) -> set[str]:
        return set(of_backend)

    def warp_size(self, of_target: int, metadata: Mapping[str, int]) -> int:
        return of_target

    def refusal_of(self, triton: str) -> str:
        """Say why a release of Triton, such as "triton 3.2.0", cannot be used."""
        return ""

    def for_launch(self, compiled: Compiled, sizes: list[int], scalars: list[str]) -> Binary:
        """Return the binary with what the Backend needs.

        The launcher passes parameters of these `sizes`, and `scalars` has the types of its numbers.
        If the kernel expects anything else, raise a ValueError that ends a sentence about it.
        """
        binary = compiled.binary
        actual = binaries.parameter_sizes(compiled.stages.get("llir", ""), binary.symbol)
        hidden = len(actual) - len(sizes)
        unplaced = any(size for size, _ in binary.scratch[max(hidden, 0) :])
        if actual != sizes + [8] * hidden or hidden > len(binary.scratch) or unplaced:
            raise binaries.other_parameters(actual, f"{sizes} and up to two scratch pointers")
        return dataclasses.replace(binary, scratch=binary.scratch[:hidden])

    def can_overlap(self, architecture: str) -> bool:
        """Whether a kernel can start while the kernel before it still runs."""
        return False

    def advice(self, triton: UnusableTriton) -> str:
        return f"Install a Triton that supports this card.\n  {OR_ANOTHER_PYTHON}"

    # What a kernel's package sees during its import.

    torch_device = "cuda"
    torch_is_rocm = False
    # The class of vLLM's `current_platform`. It must get its facts from PyTorch.
    vllm_class = ""
    has_tf32 = False  # On a compute capability of 8.0 or more.
    # The tools that list its cards: with the vendor's Triton, and then with upstream Triton.
    listing_programs: tuple[str, ...] = ()
