"""The data that a program contains, so that it can compile a kernel without the kernel's package.

To freeze a kernel is to write this data. To thaw it is to rebuild the kernel from the data.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

from ...model.description import Frozen
from ..triton.decorators import Autotune, DecoratedKernel, Heuristics, Pruner
from ..triton.functions import COPY_SUFFIX, JitFunction
from ..triton.inductor import Declared
from ..triton.objects import changes_to_compiler
from ..triton.settings import apply_settings
from .freezing import freeze
from .thawing import thaw

# For each decorator: whether it is a tuner, and the names that it sets.
_Layers = tuple[tuple[bool, tuple[str, ...]], ...]
_Named = dict[str, object]
_Root = tuple[object, _Layers, _Named, _Named, _Named, _Named]
_Declared = tuple[dict[str, str], _Named]


class KernelParts(NamedTuple):
    kernel: DecoratedKernel
    named_constants: dict[str, object]  # The CONSTANTS that name objects.
    objects: dict[str, object]  # See kernel/object_names.py.
    block_hooks: dict[str, object]  # See hooks/.
    settings: dict[str, object]  # The settings of Triton that the import changed.


def _checked(frozen: Frozen, rebuild: Callable[[Frozen], object]) -> Frozen:
    """Find out now, and not in a running program, if Triton rejects a copy of its own object."""
    try:
        if frozen.text:
            # Other paths keep the copy's text from replacing the original's.
            rebuild(frozen._replace(paths=[path + COPY_SUFFIX for path in frozen.paths]))
    except Exception as error:
        return frozen._replace(text="", obstacle=f"a copy fails ({type(error).__name__}: {error})")
    return frozen


def freeze_kernel(parts: KernelParts) -> Frozen:
    """C++ does the decorators' work, so only the names that they set are needed."""
    layers = tuple(
        (False, tuple(layer.functions))
        if isinstance(layer, Heuristics)
        else (True, tuple(layer.names))
        for layer in parts.kernel.layers
    )
    function = parts.kernel.function.value
    root: _Root = (
        function,
        layers,
        parts.named_constants,
        parts.objects,
        parts.block_hooks,
        parts.settings,
    )
    declared = [tuple(parts.kernel.declared)] if parts.kernel.declared else []
    return _checked(freeze((*root, *declared), changes_to_compiler()), thaw_kernel)


def freeze_whole(parts: KernelParts) -> Frozen:
    """Freeze the kernel with its decorators, in the form that `record` writes as a module."""
    layers = tuple(
        ("heuristics", layer.functions)
        if isinstance(layer, Heuristics)
        else ("autotune", layer.given)
        for layer in parts.kernel.layers
    )
    root = (
        parts.kernel.function.value,
        layers,
        dict(sorted(parts.named_constants.items())),
        parts.settings,
    )
    return freeze(root, changes_to_compiler())


def thaw_kernel(frozen: Frozen) -> KernelParts:
    root = cast("tuple[object, ...]", thaw(frozen.text, frozen.paths))
    function, names, named_constants, objects, hooks, settings = cast("_Root", root[:6])
    declared = Declared(*cast("_Declared", root[6])) if root[6:] else None
    apply_settings(settings)
    layers = [
        Autotune(list(given)) if is_tuner else Heuristics({name: name for name in given})
        for is_tuner, given in names
    ]
    kernel = DecoratedKernel(JitFunction(function), layers, declared)
    return KernelParts(kernel, named_constants, objects, hooks, settings)


def freeze_pruner(pruner: Pruner) -> Frozen:
    return _checked(freeze(tuple(pruner)), thaw_pruner)


def thaw_pruner(frozen: Frozen) -> Pruner:
    return Pruner._make(cast("tuple[object, ...]", thaw(frozen.text, frozen.paths)))
