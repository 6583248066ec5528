"""Works out a launcher's arguments from the kernel and the CMake call."""

from collections.abc import Callable, Mapping

from ...model.description import MOST_ARGUMENTS, Argument, Rule
from ...model.dtypes import TYPES
from ...model.failures import KernelError, listing
from ...model.job import Job
from ...model.signature import Default, Item, parse_constant, scalar_text
from ..closure.parts import KernelParts
from ..triton.decorators import Autotune, DecoratedKernel, Heuristics
from ..triton.functions import Parameter, is_jit_function
from ..triton.inductor import Declared
from ..triton.options import Options
from ..triton.toolchain import Toolchain
from ..triton.values import HAS_TUPLES, FakePointer, from_triton
from .object_names import ObjectNames


def _has_function(value: object) -> bool:
    return any(map(_has_function, value)) if type(value) is tuple else is_jit_function(value)


class LauncherParameters:
    """Which parameters are fixed, passed or set by a decorator, and how Triton treats each."""

    def __init__(self, job: Job, parts: KernelParts, toolchain: Toolchain) -> None:
        kernel = parts.kernel
        self.objects = ObjectNames(parts.objects)
        self.block_hooks = parts.block_hooks
        self._job = job
        self._named_constants = parts.named_constants
        self.place = kernel.function.place
        self._function = kernel.function
        self._toolchain = toolchain
        self.environment = job.environment
        # How KERNEL names the function without its decorators.
        self.bare_name = job.kernel + ".fn" * kernel.wrappers
        declared = kernel.declared or Declared({}, {})
        self.declared_options = declared.options
        for parameter in kernel.function.parameters:
            if parameter.name in declared.types:
                kernel.function.annotate(parameter, declared.types[parameter.name])
        # Triton treats a function as a constant, even if the parameter has no annotation.
        plain = {p.name: p.default for p in kernel.function.parameters if not p.is_constexpr}
        for layer in kernel.layers:
            for config in layer.configs if isinstance(layer, Autotune) else ():
                # A compile at run time has no configs, so it must find the function here.
                found = {n: v for n, v in config.items() if n in plain and _has_function(v)}
                parts.named_constants.update(found)
        functions = {n for n, v in (plain | parts.named_constants).items() if _has_function(v)}
        self.by_name = {
            p.name: p._replace(is_constexpr=p.is_constexpr or p.name in functions)
            for p in kernel.function.parameters
        }
        self._known = Options(toolchain)
        self.usable_options = self._known.usable
        self._option_defaults = self._known.defaults

        self.options = {name: self._option(name, text) for name, text in job.options.items()}
        self.constants = {name: self._constant(name, text) for name, text in job.constants.items()}
        # As in Python, an option that is also a parameter sets both.
        self.constants |= {n: v for n, v in self.options.items() if n in self._constexprs()}
        self._check_function(kernel)
        self._check_from_caller(kernel)
        given = {*self.constants, *self.options, *job.from_caller}
        self.heuristics: list[str] = [name for name in kernel.heuristics if name not in given]
        self.tuner = self._find_tuner(kernel)
        self.tuned: list[str] = self.tuner.names if self.tuner else []
        self._check_derived(kernel, given)
        self._apply_do_not_specialize()

        rules = self._probe_rules()
        described = {
            name: Argument(name, rules.get(name), self._default(parameter))
            for name, parameter in self.by_name.items()
        }
        # The parameters and options that a heuristic or a config sets.
        self.derived = {
            name: described.get(name, Argument(name, None, None))
            for name in [*self.heuristics, *self.tuned]
        }
        # The derived names that appear in every signature, for any config.
        self.computed = [
            name for name, rule, _ in self.derived.values() if rule or name in self.heuristics
        ]
        self.arguments: list[Argument] = [
            argument
            for name, argument in described.items()
            if name not in self.constants and name not in self.derived
        ]
        self.arguments += [
            Argument(name, None, None) for name in job.from_caller if name not in self.by_name
        ]
        if len(self.arguments) + len(self.computed) > MOST_ARGUMENTS:
            raise self.error(
                f"has more than {MOST_ARGUMENTS} arguments, which is the limit for a launcher.\n"
                "  Give some of the constexprs fixed values in CONSTANTS."
            )

    def error(self, message: str) -> KernelError:
        path, line = self.place
        return KernelError(f"{path}:{line}: {self._job.kernel} {message}")

    def check_config(self, config: Mapping[str, object]) -> None:
        for name in self.tuned:
            is_set = name in config or name in self.heuristics or name not in self.by_name
            if not is_set and not self.by_name[name].has_default:
                raise self.error(
                    f"has a config that does not set {name}, and {name} has no default.\n"
                    f"  Set {name} in every config."
                )

    def _constexprs(self) -> list[str]:
        return [name for name, parameter in self.by_name.items() if parameter.is_constexpr]

    def _constant(self, name: str, text: str) -> object:
        if name not in self._constexprs():
            if name in self.by_name:
                fix = (
                    "\n"
                    "  Annotate that parameter with tl.constexpr, or pass its value in the C++ "
                    "call."
                )
            elif name in self._option_defaults:
                fix = "\n  That is an option: move it to OPTIONS."
            else:
                fix = listing("Its constexprs", name, self._constexprs())
            raise self.error(f"has no constexpr named {name} (given in CONSTANTS).{fix}")
        try:
            return parse_constant(text)
        except ValueError as error:
            if name in self._named_constants:
                return from_triton(self._named_constants[name])
            raise self.error(f"cannot take {name} from CONSTANTS:\n  {error}") from None

    def _option(self, name: str, text: str) -> object:
        if name not in self._option_defaults:
            fix = listing("The valid options", name, sorted(self._option_defaults))
            if name in self._constexprs():
                fix = "\n  That is a constexpr: move it to CONSTANTS."
            raise self.error(
                f"is given an option that no back end knows: {name} (in OPTIONS).{fix}"
            )
        try:
            return self._known.parse(name, text)
        except ValueError as error:
            raise self.error(str(error)) from None

    def check_option(self, name: str, value: object) -> None:
        try:
            self._known.check(name, value)
        except ValueError as error:
            raise self.error(str(error)) from None

    @property
    def notes(self) -> list[str]:
        """Lines for the build's output."""
        given = {*self.options, *self.derived, *self._job.from_caller}
        return self._known.notes(given - self.by_name.keys())

    def _check_function(self, kernel: DecoratedKernel) -> None:
        if kernel.unknown:
            raise self.error(
                f"is launched through {kernel.unknown}, which a launcher cannot repeat.\n"
                f"  Write KERNEL {self.bare_name}, which has no wrapper or decorator. Then do "
                "their work with CONSTANTS, with CONFIGS, or in C++."
            )
        if self._function.is_variadic:
            raise self.error(
                "takes *args or **kwargs, which a C++ call cannot pass.\n"
                "  Give each parameter its own name."
            )
        if self._function.has_pre_run_hooks:
            raise self.error(
                "has a hook from add_pre_run_hook, which can run only in a Python launch.\n"
                "  Add the hook only in the code that launches the kernel from Python."
            )

    def _find_tuner(self, kernel: DecoratedKernel) -> Autotune | None:
        tuners = [layer for layer in kernel.layers if not isinstance(layer, Heuristics)]
        if not tuners or (self._job.no_autotune and not self._job.tuning):
            return None
        if len(tuners) > 1:
            raise self.error(
                "has @triton.autotune twice.\n  Remove one of the decorators, or add NO_AUTOTUNE."
            )
        return tuners[0]

    def _check_derived(self, kernel: DecoratedKernel, given: set[str]) -> None:
        for name in [*self.heuristics, *self.tuned]:
            if name not in self.by_name and name not in self._option_defaults:
                raise self.error(
                    f"has a {'heuristic' if name in self.heuristics else 'config'} that sets "
                    f"{name}, which is neither a parameter nor an option."
                    + listing("Its parameters", name, self.by_name)
                )
        outer = kernel.layers[: kernel.layers.index(self.tuner)] if self.tuner else []
        set_earlier = {
            n for layer in outer if isinstance(layer, Heuristics) for n in layer.functions
        }
        for name in self.tuned:
            if name in given or name in set_earlier:
                source = "the CMake call" if name in given else "a heuristic"
                raise self.error(
                    f"is given {name} by {source} and by @triton.autotune.\n"
                    f"  Set {name} only in the configs, or add NO_AUTOTUNE."
                )

    def _check_from_caller(self, kernel: DecoratedKernel) -> None:
        for name in self._job.from_caller:
            if name in self.constants or name in self.options:
                raise self.error(
                    f"is given {name} both as a fixed value and in FROM_CALLER.\n"
                    f"  Remove the fixed value, or remove {name} from FROM_CALLER."
                )
            if name not in self.by_name and name not in self._option_defaults:
                known = [*kernel.heuristics, *sorted(self._option_defaults)]
                raise self.error(
                    f"has no option or heuristic named {name} (given in FROM_CALLER)."
                    + listing("The valid names", name, known)
                )

    def _apply_do_not_specialize(self) -> None:
        ordinary = [name for name in self.by_name if name not in self._constexprs()]
        for name in self._job.do_not_specialize:
            if name not in ordinary:
                raise self.error(
                    f"has no non-constexpr parameter named {name} (given in DO_NOT_SPECIALIZE)."
                    + listing("Its non-constexpr parameters", name, ordinary)
                )
            self._function.do_not_specialize(self.by_name[name])

    def _default(self, parameter: Parameter) -> str | None:
        if not parameter.has_default:
            return None
        value = from_triton(parameter.default)
        if parameter.is_constexpr:
            return scalar_text(value) or scalar_text(Default.VALUE)
        return scalar_text(value) if value is None or isinstance(value, int | float) else None

    def _probe(self, value: object, others: Mapping[str, object] | None = None) -> dict[str, Item]:
        arguments = {name: 1 if p.is_constexpr else value for name, p in self.by_name.items()}
        arguments |= others or {}
        # A parameter that is also an option must have a value that is valid for the option.
        arguments |= {
            n: self._option_defaults[n] for n in self._constexprs() if n in self._option_defaults
        }
        call = self._toolchain.bind(self._function, arguments, {})
        return {
            name: call.item(parameter)
            for name, parameter in self.by_name.items()
            if not parameter.is_constexpr
        }

    def _probe_rules(self) -> dict[str, Rule]:
        """Get the rules from Triton's JIT, so that they are right for any release or fork."""
        rules = self._rules_from(self._probe)
        plain = [name for name, rule in rules.items() if not rule.annotation]

        def in_tuples(value: object) -> dict[str, Item]:
            found = self._probe(value, dict.fromkeys(plain, (value,)))
            return {name: found[name].items[0] for name in plain}

        for name, rule in self._rules_from(in_tuples).items() if HAS_TUPLES else ():
            rules[name] = rules[name]._replace(in_tuple=rule)
        return rules

    def _rules_from(self, probe: Callable[[object], dict[str, Item]]) -> dict[str, Rule]:
        pointer = FakePointer(Item("fp32", pointer=True, aligned=True, bounded=True))
        sixteen, one, false, real, buffer = map(probe, (16, 1, False, 0.5, pointer))
        rules = {}
        for name, item in sixteen.items():
            if item.type not in TYPES:
                raise self.error(
                    f"has an annotation on {name} that this Triton reads as the unknown type "
                    f"'{item.type}'.\n"
                    "  Remove the annotation, or use a newer Triton."
                )
            annotation = str(item.plain()) if item.plain() == real[name].plain() else ""
            rules[name] = Rule(
                aligns=item.aligned,
                folds_one=one[name].one,
                aligns_false=false[name].aligned,
                bounds_range=buffer[name].bounded and (item.pointer or not annotation),
                annotation=annotation,
            )
        return rules
