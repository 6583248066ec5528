"""Reads what the decorators of PyTorch's Inductor declare about a kernel."""

from typing import Any, NamedTuple

from ...model.dtypes import type_name
from .functions import JitFunction

_OPTIONS = {
    *("enable_fp_fusion", "launch_cooperative_grid", "launch_pdl"),
    *("kpack", "matrix_instr_nonkdim", "waves_per_eu"),
}
# "configs" has Inductor's guesses about alignment. A launcher checks the real alignment instead.
_UNDERSTOOD = _OPTIONS | {
    *("configs", "constants", "device", "device_type", "disable_ftz", "native_matmul"),
    *("reset_to_zero", "restore_value", "signature"),
}


class Declared(NamedTuple):
    types: dict[str, str]  # By parameter.
    options: dict[str, object]


class Inductor(NamedTuple):
    declared: Declared
    configs: list[dict[str, object]]
    reset: list[str]
    unknown: list[str]  # Its other settings.


def read_inductor(wrapper: Any, function: JitFunction) -> Inductor | None:
    """Return None if the wrapper is not Inductor's."""
    names = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(wrapper).__mro__}
    if ("torch", "CachingAutotuner") not in names:
        return None
    meta, own = wrapper.triton_meta, wrapper.inductor_meta
    parameters = function.parameters

    def by_name(values: dict[Any, Any]) -> dict[str, Any]:
        # Up to PyTorch 2.5, the keys are positions.
        return {parameters[k].name if isinstance(k, int) else k: v for k, v in values.items()}

    constexprs = {parameter.name for parameter in parameters if parameter.is_constexpr}
    constants = {n: v for n, v in by_name(meta.get("constants", {})).items() if n in constexprs}
    types = {
        name: text.replace("i1", "u1") if text.lstrip("*") == "i1" else text
        for name, text in by_name(meta["signature"]).items()
        if type(text) is str and type_name(text.removeprefix("*")) and name not in constexprs
    }
    options: dict[str, object] = {
        "debug": bool(own.get("assert_indirect_indexing", True) and not own.get("is_hip")),
        "sanitize_overflow": False,
        **{name: meta[name] for name in sorted(_OPTIONS & meta.keys())},
        **({"enable_reflect_ftz": False} if meta.get("disable_ftz") else {}),
    }
    return Inductor(
        Declared(types, options),
        [constants | config.all_kwargs() for config in wrapper.configs],
        list(getattr(wrapper, "reset_to_zero_arg_names", [])),
        sorted(name for name in meta.keys() - _UNDERSTOOD if meta[name]),
    )
