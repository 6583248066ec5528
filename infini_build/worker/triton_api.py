"""Every use of Triton's inner workings, and so every difference between its releases."""

import contextlib
import dataclasses
import functools
import gc
import hashlib
import importlib
import inspect
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import triton
import triton.language as tl
from triton._C.libtriton import ir, passes
from triton.backends.compiler import GPUTarget
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction

from . import targets
from .failures import UnavailableError
from .record import Binary
from .signature import TYPES, DType, Item, parse_item, type_name

DIRECTORY = Path(triton.__file__).parent
RELEASE = tuple(int(part) for part in re.findall(r"\d+", triton.__version__)[:2])
_OLDEST = (3, 1)
_TORCH_FP8 = {
    "float8_e4m3fn": "fp8e4nv",
    "float8_e5m2": "fp8e5",
    "float8_e4m3fnuz": "fp8e4b8",
    "float8_e5m2fnuz": "fp8e5b16",
}
# Triton numbers three element types otherwise than CUDA's driver does.
_TENSOR_MAP_TYPES = {8: 10, 9: 8, 10: 9}
_NAMES_OF_RUN = {"self", "grid", "warmup", "stream", "device", "device_type"}

_compiler = importlib.import_module("triton.compiler.compiler")
_real_compile = _compiler.compile
CompilationError: type[Exception] = triton.CompilationError


@functools.cache
def _distribution() -> Path | None:
    for pattern in ("*triton*.dist-info", "flagtree*.dist-info"):
        for info in sorted(DIRECTORY.parent.glob(pattern)):
            record = info / "RECORD"
            if record.is_file() and re.search(
                rb"^triton/__init__\.py,", record.read_bytes(), re.MULTILINE
            ):
                return info
    return None


def identity() -> str:
    """Name the distribution too: a vendor's fork shares its __version__ with upstream."""
    if info := _distribution():
        return info.name.removesuffix(".dist-info").replace("-", " ", 1)
    return f"triton {triton.__version__}"


def build_hash(tools: Iterable[str]) -> str:
    """Tell apart builds of one release: vendors ship a new one with each toolkit."""
    info = _distribution()
    record = (info / "RECORD").read_bytes() if info else b""
    hashes = sorted(re.findall(rb"^triton/.*,sha256=.*", record, re.MULTILINE))
    # Sizes, since these are too large to read for every kernel.
    paths = [*sorted(DIRECTORY.glob("_C/*.so")), *map(Path, sorted(tools))]
    sizes = [path.stat().st_size for path in paths if path.is_file()]
    return hashlib.sha256(repr([hashes, sizes]).encode()).hexdigest()


class _CompileOnlyDriver:
    """Tells Triton the target, so that it does not look for a card."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_benchmarker(self) -> None:
        """@triton.autotune asks for one when it is imported."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no card, so Triton's driver has no '{name}'")


class FakePointer:
    def __init__(self, item: Item) -> None:
        # Older releases know a bool by PyTorch's name only.
        self.dtype = "bool" if item.type == "i1" else getattr(tl, TYPES[item.type].triton)
        self._item = item

    def data_ptr(self) -> int:
        return 16 if self._item.aligned else 8

    def ptr_range(self) -> int:
        return 16 if self._item.bounded else 2**32


class Call(NamedTuple):
    """What Triton's JIT decided for one call, caught before it compiled anything."""

    source: Any
    options: dict[str, Any]


class _CaughtError(Exception):
    pass


def _catch(source: Any, target: Any = None, options: Any = None, **_: Any) -> None:
    raise _CaughtError(Call(source, options))


@contextlib.contextmanager
def _without_torch() -> Iterator[None]:
    """Some releases import PyTorch only to ask whether they have a tensor, or a card."""
    if "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = ModuleType("torch")
    no_card = SimpleNamespace(is_available=lambda: False)
    vars(sys.modules["torch"]).update(Tensor=type("Tensor", (), {}), cuda=no_card)
    try:
        yield
    finally:
        del sys.modules["torch"]


def _invoke(function: Callable[..., Any], **offered: Any) -> Any:
    """Call with the arguments that this release's function takes."""
    names = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in names})


def _spellings(backend: str, architecture: str) -> list[Any]:
    """How Triton may name a target, the likeliest first."""
    if backend == "cuda":
        return [GPUTarget(backend, int(architecture.removeprefix("sm_")), 32)]
    known = targets.named(backend, architecture)
    if known is None:
        return [GPUTarget(backend, architecture, 64)]
    # Iluvatar's older releases answer to NVIDIA's name. NVIDIA's own back end must not.
    borrowed = backend == "corex" and "nvidia" not in triton.backends.backends
    names = [backend, "cuda"] if borrowed else [backend]
    return [GPUTarget(name, known.triton_arch, known.warp_size) for name in names]


def _find_backend(spellings: list[Any]) -> Any:
    for target in spellings:
        for backend in triton.backends.backends.values():
            if backend.compiler.supports_target(target):
                return backend.compiler(target)
    return None


def _image(code: Any) -> bytes:
    """Some of Moore's releases give the file's path, alone or after the assembly."""
    code = code[-1] if isinstance(code, tuple) else code
    named = isinstance(code, str) or code.startswith(b"/")
    return Path(os.fsdecode(code)).read_bytes() if named else bytes(code)


def _option_defaults(backend: Any) -> dict[str, Any]:
    options = backend.parse_options({})
    return {field.name: getattr(options, field.name) for field in dataclasses.fields(options)}


def _tensor_map(facts: dict[str, Any]) -> tuple[int, ...]:
    element = _TENSOR_MAP_TYPES.get(facts["elem_type"], facts["elem_type"])
    numbers = (element, facts["elem_size"], facts["swizzle"], facts["fp4_padded"])
    return tuple(map(int, (*numbers, *facts["block_size"])))


def descriptor_flags() -> int:
    """How many bytes of flags a descriptor has, where it is passed as plain numbers."""
    kind = importlib.import_module("triton.tools.tensor_descriptor").TensorDescriptor
    return len(dataclasses.fields(kind)) - len(("base", "shape", "strides", "block_shape"))


def _least(out):  # type: ignore[no-untyped-def]  # Triton would read an annotation.
    tl.store(out, 1)


class Toolchain:
    """Triton, set up to compile for one target with no card."""

    def __init__(self, backend: str, architecture: str) -> None:
        if RELEASE < _OLDEST:
            raise UnavailableError(
                f"{sys.executable} has {identity()}. Install Triton 3.1 or later."
            )
        # It is about a future release, and the release is part of every cache key.
        warnings.filterwarnings("ignore", "TRITON_DEFAULT_FP_FUSION")
        samples = {"cuda": "sm_90", "hip": "gfx942"}
        samples |= {name: known[0].name for name, known in targets.VENDOR_TARGETS.items()}
        self._others = [_spellings(*sample)[0] for sample in samples.items()]
        # Any GPU back end can lend the CPU its front end.
        self._backend = _find_backend(
            self._others if backend == "cpu" else _spellings(backend, architecture)
        )
        if self._backend is None:
            raise UnavailableError(
                f"{identity()}, in {sys.executable}, has no back end for {architecture}; it has: "
                f"{', '.join(triton.backends.backends)}.\n"
                "  Set INFINI_JIT_PYTHON to a Python that has this device's Triton."
            )
        # The kernel is told the truth.
        seen = GPUTarget("cpu", architecture, 1) if backend == "cpu" else self._backend.target
        self._driver = _CompileOnlyDriver(seen)
        triton.runtime.driver.set_active(self._driver)
        triton.compiler.compile = _catch
        if RELEASE < (3, 2):
            Autotuner.__init__ = _without_torch()(Autotuner.__init__)
        # Triton hashes its whole installation, for a cache that we do not keep.
        for module in (_compiler, triton.runtime.cache):
            if hasattr(module, "triton_key"):
                vars(module)["triton_key"] = identity

    def own_options(self) -> dict[str, Any]:
        return _option_defaults(self._backend)

    def other_options(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for target in self._others:
            # A vendor's back end may refuse upstream's architectures.
            with contextlib.suppress(Exception):
                found |= _option_defaults(_find_backend([target]))
        return found

    def bind(self, function: Any, arguments: dict[str, object], options: dict[str, object]) -> Call:
        """Let Triton's JIT apply its own rules to a call."""
        # By name, since a parameter called num_warps sets that option too; but run() has
        # names of its own.
        names = list(arguments)
        taken = [i for i, name in enumerate(names) if name in _NAMES_OF_RUN]
        count = max(taken, default=-1) + 1
        values = [to_triton(value) for value in arguments.values()]
        named = options | dict(zip(names[count:], values[count:], strict=True))
        # 3.1 takes this one option from the function alone.
        function.debug = options.get("debug", function.debug)
        seen, self._driver.target = self._driver.target, self._backend.target
        try:
            with _without_torch():
                function.run(*values[:count], grid=(1,), warmup=True, **named)
        except _CaughtError as caught:
            call: Call = caught.args[0]
            return call
        finally:
            self._driver.target = seen
        raise RuntimeError("the kernel's run() returned without compiling; is a JIT hook set?")

    def compile(self, call: Call) -> tuple[Binary, dict[str, Any]]:
        """Give the binary, with both hidden pointers, and Triton's text of each stage."""
        # A fresh cache: Triton's key confuses the constants 1 and "1".
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            os.environ["TRITON_CACHE_DIR"] = cache
            kernel = _real_compile(call.source, target=self._backend.target, options=call.options)
            image = _image(kernel.kernel)
        facts = kernel.metadata._asdict()
        binary = Binary(
            image=image,
            symbol=facts["name"],
            # Warp specialisation can raise num_warps above what was asked for.
            threads=facts["num_warps"] * self._warp_size(facts),
            shared_bytes=facts["shared"],
            cluster=tuple(facts.get("cluster_dims") or (facts.get("num_ctas", 1), 1, 1)),
            scratch=tuple(
                (facts.get(f"{kind}_scratch_size") or 0, facts.get(f"{kind}_scratch_align") or 1)
                for kind in ("global", "profile")
            ),
            cooperative=bool(facts.get("launch_cooperative_grid")),
            dependent_launch=bool(facts.get("launch_pdl")),
            tensor_maps=tuple(map(_tensor_map, facts.get("tensordesc_meta") or ())),
        )
        return binary, dict(kernel.asm)

    def _warp_size(self, facts: dict[str, Any]) -> int:
        """AMD's back end corrects the target's. The others launch by the target's."""
        target = self._backend.target
        stated = facts.get("warp_size") if target.backend == "hip" else None
        return int(stated or target.warp_size)

    def compile_least_kernel(self) -> None:
        """If this fails, no user's kernel is to blame."""
        pointer = FakePointer(Item("i32", pointer=True))
        self.compile(self.bind(triton.jit(_least), {"out": pointer}, {}))

    def generic_ir(self, call: Call) -> str:
        """Run the front end alone, and print its IR in MLIR's generic form."""
        options = self._backend.parse_options(call.options)
        fp8 = ("fp8e4nv", "fp8e5", "fp8e4b8", "fp8e5b16")
        precisions = ("ieee", "tf32", "tf32x3", "bf16x3", "bf16x6")
        object.__setattr__(options, "supported_fp8_dtypes", fp8)
        object.__setattr__(options, "allowed_dot_input_precisions", precisions)
        context = ir.context()
        ir.load_dialects(context)
        self._backend.load_dialects(context)
        codegen = _invoke(self._backend.get_codegen_implementation, options=options)
        module = _invoke(
            call.source.make_ir,
            target=self._backend.target,
            options=options,
            codegen_fns=codegen | {"min_dot_size": lambda *_: (1, 1, 1)},
            module_map=getattr(self._backend, "get_module_map", dict)(),
            context=context,
        )
        manager = ir.pass_manager(context)
        passes.common.add_inliner(manager)
        for name in ("add_rewrite_tensor_pointer", "add_rewrite_tensor_descriptor_to_pointer"):
            if hasattr(passes.ttir, name):
                getattr(passes.ttir, name)(manager)
        passes.common.add_canonicalizer(manager)
        passes.common.add_cse(manager)
        passes.common.add_symbol_dce(manager)
        try:
            manager.run(module, "cpu")
        except TypeError:  # Older releases take no name.
            manager.run(module)

        # Only a module that fails to verify prints in the generic form.
        builder = ir.builder(context)
        nothing = builder.get_function_ty([], [])
        unfinished = builder.get_or_insert_function(
            module, "unfinished.", nothing, "private", False
        )
        module.push_back(unfinished)
        unfinished.add_entry_block()
        text: str = module.str()
        # 3.1 gives NVIDIA's e4m3 the name of AMD's.
        return text.replace("f8E4M3FNUZ", "f8E4M3FN") if RELEASE < (3, 2) else text


def read_item(call: Call, index: int, name: str) -> Item:
    """What the JIT made of one ordinary parameter."""
    source = call.source
    attrs = source.attrs
    if isinstance(attrs, dict):
        hints = {hint for hint, _ in attrs.get((index,), ())}
        key: object = (index,)
    elif hasattr(attrs, "get_fn_attrs"):  # 3.2
        hints = {hint for hint, _ in attrs.get_fn_attrs().get(index, ())}
        key = name
    else:  # 3.1
        hints = {"tt.divisibility"} if index in attrs.divisible_by_16 else set()
        key = name
    one = key in source.constants
    if one and source.constants[key] is None:
        return Item("None")
    text = source.signature[name].replace("constexpr", "i32")
    if text.startswith("tensordesc"):
        return parse_item(text)
    element = type_name(text.removeprefix("*").removeprefix("k")) or text
    return Item(
        element, text.startswith("*"), "tt.divisibility" in hints, one, "tt.pointer_range" in hints
    )


def to_triton(value: object) -> object:
    return getattr(tl, TYPES[value.name].triton) if isinstance(value, DType) else value


def from_triton(value: Any) -> object:
    """PyTorch's dtypes count too: heuristics compare a tensor's with them."""
    if isinstance(value, tl.constexpr):
        value = value.value
    name = None
    if isinstance(value, tl.dtype):
        name = type_name(str(value))
    elif (type(value).__module__, type(value).__name__) == ("torch", "dtype"):
        text = str(value).removeprefix("torch.")
        name = _TORCH_FP8.get(text) or type_name(text)
    return DType(name) if name else value


class PrunerTensor:
    """A pointer, with the dtype that the kernel's own Python callers would have."""

    def __init__(self, item: Item, address: int) -> None:
        facts = TYPES[item.type]
        names = {ours: theirs for theirs, ours in _TORCH_FP8.items()} | {"i1": "bool"}
        theirs = getattr(sys.modules.get("torch"), names.get(item.type, facts.triton), None)
        self.dtype = theirs or getattr(tl, facts.triton)
        self.element_size = lambda: facts.size
        self.data_ptr = lambda: address


def fake_descriptor(item: Item) -> object:
    """Raise ValueError if this release has none."""
    if RELEASE < (3, 4):
        raise ValueError(f"{identity()} has no host-made tensor descriptors. They need 3.4.")
    kind = importlib.import_module("triton.tools.tensor_descriptor").TensorDescriptor
    # Its constructor wants a real tensor.
    descriptor = kind.__new__(kind)
    vars(descriptor).update(
        base=FakePointer(Item(item.type, pointer=True, aligned=True)),
        shape=list(item.block),
        strides=[1] * len(item.block),
        block_shape=list(item.block),
    )
    return descriptor


@dataclasses.dataclass(frozen=True, eq=False)
class Tuner:
    """One @triton.autotune."""

    configs: list[Any]
    keys: list[str]
    reset: list[str]
    restore: list[str]
    hooks: list[str]  # The kinds that it has.
    early_prune: Callable[..., Any] | None
    model: Callable[..., Any] | None
    top_k: float

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for config in self.configs for name in config.all_kwargs()))


def _read_tuner(tuner: Any) -> Tuner:
    def names(field: str, older: str) -> list[str]:
        if hasattr(tuner, older):
            return [tuner.arg_names[index] for index in getattr(tuner, older)]
        return list(getattr(tuner, field))

    hooks = [
        kind
        for kind in ("pre_hook", "post_hook")
        if getattr(getattr(tuner, kind), "__module__", "") != Autotuner.__module__
    ]
    hooks += [
        f"config's {kind}"
        for kind in ("pre_hook", "ir_override")
        if any(getattr(config, kind, None) for config in tuner.configs)
    ]
    return Tuner(
        configs=list(tuner.configs),
        keys=names("keys", "key_idx"),
        reset=names("reset_to_zero", "reset_idx"),
        restore=names("restore_value", "restore_idx"),
        hooks=hooks,
        early_prune=tuner.early_config_prune,
        model=tuner.perf_model,
        top_k=tuner.configs_top_k,
    )


class Unwrapped(NamedTuple):
    function: Any  # None if there is no @triton.jit function inside.
    # The outermost first. A dict is the functions of one @triton.heuristics.
    layers: list[Tuner | dict[str, Any]]

    @property
    def heuristics(self) -> list[str]:
        layers = [layer for layer in self.layers if isinstance(layer, dict)]
        return list(dict.fromkeys(name for layer in layers for name in layer))


def unwrap(kernel: Any) -> Unwrapped:
    """Look through decorators, which all keep what they wrap in .fn."""
    layers: list[Tuner | dict[str, Any]] = []
    for _ in range(32):
        if kernel is None or isinstance(kernel, JITFunction):
            return Unwrapped(kernel, layers)
        if isinstance(kernel, Autotuner):
            layers.append(_read_tuner(kernel))
        elif isinstance(kernel, Heuristics):
            layers.append(dict(kernel.values))
        kernel = inspect.getattr_static(kernel, "fn", None)
    return Unwrapped(None, layers)


def find_function(module: ModuleType, dotted_name: str) -> Any:
    """The @triton.jit function that the module knows by that name, or None."""
    found: Any = module
    for name in dotted_name.split("."):
        found = getattr(found, name, None)
    return found if isinstance(found, JITFunction) else None


def all_functions() -> list[Any]:
    return [item for item in gc.get_objects() if issubclass(type(item), JITFunction)]


def definition(function: Any) -> tuple[str, int]:
    """The file and the line of `def`, from which Triton counts a function's lines."""
    lines, first = inspect.getsourcelines(function.fn)
    offset = next(i for i, line in enumerate(lines) if line.lstrip().startswith("def "))
    return function.fn.__code__.co_filename, first + offset


def fingerprint(kernel: Any, constants: Iterable[object]) -> str:
    """Hash the kernel, the functions that it calls or is given, and the globals that they read."""
    text = ""
    for function in [kernel, *(value for value in constants if isinstance(value, JITFunction))]:
        text += function.cache_key
        values = sorted(
            f"{name}={value!r}" for (name, _), (value, _) in function.used_global_vals.items()
        )
        text += re.sub(r" at 0x[0-9a-f]+", "", str(values))
    return hashlib.sha256(text.encode()).hexdigest()
