"""Runs only Triton's front end, which produces the IR that the CPU device translates."""

import importlib
import inspect
import tempfile
from collections.abc import Callable
from typing import Any

from triton._C.libtriton import ir, passes


def _invoke(function: Callable[..., Any], **offered: Any) -> Any:
    """Call the function with only the arguments that it accepts in this Triton release."""
    names = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in names})


def _nvidia_conversions() -> dict[str, Any]:
    """Triton converts fp8e4b15 with inline assembly, which only NVIDIA's back end offers."""
    try:
        cuda = importlib.import_module("triton.language.extra.cuda")
        return {"convert_custom_types": cuda.convert_custom_float8_sm80}
    except (ImportError, AttributeError):  # A vendor's Triton may leave it out.
        return {}


def rename_files(rename: Callable[[str], str]) -> None:
    """Change the names of source files in the IR, and so in the compiled code."""
    generator = importlib.import_module("triton.compiler.code_generator").CodeGenerator
    start = generator.__init__

    def renamed(*arguments: Any, file_name: str | None = None, **keywords: Any) -> None:
        start(*arguments, file_name=file_name and rename(file_name), **keywords)

    generator.__init__ = renamed


def _context(backend: Any) -> Any:
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    return context


def _first_module(backend: Any, source: Any, given: dict[str, Any]) -> tuple[Any, Any]:
    """Return the module as the front end writes it, and the context that owns the module."""
    options = backend.parse_options(given)
    fp8 = ("fp8e4nv", "fp8e5", "fp8e4b8", "fp8e5b16", "fp8e4b15")
    precisions = ("ieee", "tf32", "tf32x3", "bf16x3", "bf16x6")
    object.__setattr__(options, "supported_fp8_dtypes", fp8)
    object.__setattr__(options, "allow_fp8e4b15", True)  # Triton 3.1 reads this option.
    object.__setattr__(options, "deprecated_fp8_dot_operand_dtypes", ())
    object.__setattr__(options, "allowed_dot_input_precisions", precisions)
    context = _context(backend)
    codegen = _invoke(backend.get_codegen_implementation, options=options)
    module = _invoke(
        source.make_ir,
        target=backend.target,
        options=options,
        codegen_fns=_nvidia_conversions() | codegen | {"min_dot_size": lambda *_: (1, 1, 1)},
        module_map=getattr(backend, "get_module_map", dict)(),
        context=context,
    )
    return module, context


def _run(manager: Any, module: Any) -> None:
    try:
        manager.run(module, "cpu")
    except TypeError:  # Older releases take no name.
        manager.run(module)


def first_ir(backend: Any, source: Any, given: dict[str, Any]) -> str:
    module, _context = _first_module(backend, source, given)
    return str(module.str())


def combined_ir(backend: Any, source: Any, given: dict[str, Any]) -> str:
    """A GPU's compile starts with these passes. They turn some sums of products into tt.dot."""
    module, context = _first_module(backend, source, given)
    manager = ir.pass_manager(context)
    passes.common.add_inliner(manager)
    passes.common.add_canonicalizer(manager)
    passes.ttir.add_combine(manager)
    _run(manager, module)
    return str(module.str())


def generic_ir(backend: Any, source: Any, given: dict[str, Any]) -> str:
    return _generic_form(*_first_module(backend, source, given))


def to_generic_ir(backend: Any, text: str) -> str:
    """`text` is the stage "ttir" of a compile."""
    context = _context(backend)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".ttir") as file:
        print(text, file=file, flush=True)
        return _generic_form(ir.parse_mlir_module(file.name, context), context)


def _generic_form(module: Any, context: Any) -> str:
    manager = ir.pass_manager(context)
    passes.common.add_inliner(manager)
    for name in ("add_rewrite_tensor_pointer", "add_rewrite_tensor_descriptor_to_pointer"):
        if hasattr(passes.ttir, name):
            getattr(passes.ttir, name)(manager)
    passes.common.add_canonicalizer(manager)
    passes.common.add_cse(manager)
    passes.common.add_symbol_dce(manager)
    _run(manager, module)

    # Only a module that fails to verify prints in the generic form.
    builder = ir.builder(context)
    nothing = builder.get_function_ty([], [])
    unfinished = builder.get_or_insert_function(module, "unfinished.", nothing, "private", False)
    module.push_back(unfinished)
    unfinished.add_entry_block()
    text: str = module.str()
    # Up to Triton 3.1, NVIDIA's e4m3 type prints with the name of AMD's e4m3 type.
    return text.replace(str(builder.get_fp8e4nv_ty()), "f8E4M3FN")
