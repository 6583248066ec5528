"""Builds the equivalent of @triton.autotune from the CONFIGS and TUNE_BY keywords."""

from collections.abc import Mapping

from ...model.failures import KernelError, listing
from ...model.job import Job, Tuning
from ...model.signature import parse_constant
from ..triton.decorators import Config, DecoratedKernel, Heuristics, config_defaults, plain_tuner
from ..triton.options import Options
from ..triton.values import to_triton


class CMakeConfigs:
    """`named` has the objects of the kernel's module that values in the configs refer to."""

    def __init__(
        self, job: Job, kernel: DecoratedKernel, options: Options, named: Mapping[str, object]
    ) -> None:
        self._job = job
        self._kernel = kernel
        self._options = options
        self._named = named
        self._parameters = {p.name: p for p in kernel.function.parameters}
        # The names that a config cannot set, each with the place that already sets it.
        self._taken = {
            name: source
            for source, names in (
                ("a heuristic", kernel.heuristics),
                ("CONSTANTS", job.constants),
                ("OPTIONS", job.options),
                ("FROM_CALLER", job.from_caller),
            )
            for name in names
        }

    def apply(self, tuning: Tuning) -> DecoratedKernel:
        """The tuner is the outermost decorator, so that heuristics can read its configs."""
        inner = [layer for layer in self._kernel.layers if isinstance(layer, Heuristics)]
        if len(inner) < len(self._kernel.layers) and not self._job.no_autotune:
            raise self._error(
                "has @triton.autotune, and is given CONFIGS too.\n"
                "  Remove CONFIGS, or add NO_AUTOTUNE to use CONFIGS instead of the decorator."
            )
        configs = [self._config(texts) for texts in tuning.configs]
        tuner = plain_tuner(configs, keys=tuning.keys, reset=tuning.reset, restore=tuning.restore)
        self._check_complete(tuning, tuner.names)
        self._check_arguments(tuning, tuner.names)
        return self._kernel._replace(layers=[tuner, *inner])

    def _error(self, message: str) -> KernelError:
        path, line = self._kernel.function.place
        return KernelError(f"{path}:{line}: {self._job.kernel} {message}")

    def _config(self, texts: Mapping[str, str]) -> Config:
        given = {name: self._value(name, text) for name, text in texts.items()}
        usual = {
            name: value for name, value in config_defaults().items() if name not in self._taken
        }
        # Use the order of triton.Config, so that the config has the same name as in Python.
        return {name: value for name, value in given.items() if name not in usual} | {
            name: given.get(name, value) for name, value in usual.items()
        }

    def _value(self, name: str, text: str) -> object:
        if name in self._taken:
            raise self._error(
                f"is given {name} by CONFIGS and by {self._taken[name]}.\n"
                f"  Set {name} in only one of these places."
            )
        if name in self._options.defaults and name not in self._parameters:
            try:
                return self._options.parse(name, text)
            except ValueError as error:
                raise self._error(f"{error}\n  That value is in CONFIGS.") from None
        if name not in self._parameters:
            known = [*self._parameters, *sorted(self._options.defaults)]
            raise self._error(
                f"has no parameter or option named {name} (given in CONFIGS)."
                + listing("The valid names", name, known)
            )
        try:
            return self._named[text] if text in self._named else to_triton(parse_constant(text))
        except ValueError as error:
            raise self._error(f"cannot take {name} from CONFIGS:\n  {error}") from None

    def _check_complete(self, tuning: Tuning, names: list[str]) -> None:
        needed = [
            name
            for name, parameter in self._parameters.items()
            if name in names and not parameter.has_default and name not in config_defaults()
        ]
        for number, texts in enumerate(tuning.configs, 1):
            for name in needed:
                if name not in texts:
                    raise self._error(
                        f"has no default for {name}, and config {number} in CONFIGS does not set "
                        "it.\n"
                        '  Put all the values of one config in one pair of quotes: "BLOCK=64, '
                        'num_warps=4".'
                    )

    def _check_arguments(self, tuning: Tuning, tuned: list[str]) -> None:
        derived = {*tuned, *self._kernel.heuristics} - {*self._job.from_caller}
        passed = [name for name in self._parameters if name not in derived]
        buffers = [name for name in passed if not self._parameters[name].is_constexpr]
        for keyword, names, allowed in (
            ("TUNE_BY", tuning.keys, sorted({*passed, *self._job.from_caller})),
            ("RESET_TO_ZERO", tuning.reset, buffers),
            ("RESTORE_VALUE", tuning.restore, buffers),
        ):
            for name in names:
                if name not in allowed:
                    raise self._error(
                        f"has no argument named {name} that is allowed in {keyword}."
                        + listing("The allowed arguments", name, allowed)
                    )
