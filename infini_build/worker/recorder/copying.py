"""Takes a kernel from the running program, with the values that it reads at this moment."""

import tempfile
from pathlib import Path

from ...model.launches import Copy
from ..closure.freezing import freeze
from ..closure.parts import KernelParts, freeze_whole
from ..triton.decorators import DecoratedKernel, Heuristics
from .kernel_module import write_module


def copy_kernel(
    kernel: DecoratedKernel,
    constants: dict[str, object],
    settings: dict[str, object],
    directory: Path,
) -> Copy:
    """If possible, write the kernel as a module in `directory`."""
    whole = freeze_whole(KernelParts(kernel, constants, {}, {}, settings))
    # The caller passes the result of a heuristic that cannot be copied.
    left_out = [
        name
        for layer in kernel.layers
        if isinstance(layer, Heuristics) and whole.obstacle
        for name, heuristic in layer.functions.items()
        if freeze(heuristic).obstacle
    ]
    layers = [
        Heuristics({n: f for n, f in layer.functions.items() if n not in left_out})
        if isinstance(layer, Heuristics)
        else layer
        for layer in kernel.layers
    ]
    parts = KernelParts(kernel._replace(layers=layers), constants, {}, {}, settings)
    simple = freeze_whole(parts) if left_out else whole
    if simple.obstacle:
        return Copy(whole.identity, obstacle=simple.obstacle)
    try:
        text, name, names = write_module(simple.text)
    except RecursionError:
        return Copy(whole.identity, obstacle="it reads a value that contains itself")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=directory, delete=False) as file:
        file.write(text)
    Path(file.name).replace(directory / f"{whole.identity}.py")
    return Copy(whole.identity, name, names, left_out)
