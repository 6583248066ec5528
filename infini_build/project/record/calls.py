"""Writes launches as C++ calls."""

import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.header import field_names
from infini_build.model.launches import FunctionCall, Launch, Passed
from infini_build.model.signature import constant_text, parse_constant, parse_item
from infini_build.project.record.launchers import Launcher
from infini_build.project.record.operators import Operator

_LOCALS = ("args", "grid", "meta", "stream", "saved", "infini", "std", "Pointer")


def _constant(value: object) -> str:
    if isinstance(value, tuple):
        return f"std::make_tuple({', '.join(map(_constant, value))})"
    if isinstance(value, str) and "\0" not in value:
        return cpp.string(value)
    return cpp.literal(value)[1].removeprefix("::")


def _list(numbers: list[int]) -> str:
    return f"{{{', '.join(map(str, numbers))}}}"


def _argument(name: str, passed: Passed, tensor: Callable[[str], str]) -> str:
    """`tensor` returns the Pointer for an argument, or for an item such as parts[0]."""
    item = parse_item(passed.item)
    if item.type == "tuple":
        items = (_argument(f"{name}[{i}]", each, tensor) for i, each in enumerate(passed.items))
        return f"std::make_tuple({', '.join(items)})"
    if item.constant:
        return f"infini::jit::Constant({_constant(parse_constant(item.constant))})"
    if item.block:
        sizes = ", ".join(map(_list, (passed.shape, passed.strides, list(item.block))))
        padding = f", infini::jit::Padding::k{'Nan' if passed.pads_with_nan else 'Zero'}"
        padding += ", /*to_tf32=*/true" * passed.rounds_to_tf32
        return f"infini::jit::TensorDescriptor({tensor(name)}, {sizes}{padding})"
    return tensor(name) if item.pointer else _constant(parse_constant(passed.number or "None"))


def _test(member: str, text: str) -> str:
    value = parse_constant(text)
    if isinstance(value, tuple):
        items = (_test(f"{member}[{i}]", str(constant_text(v))) for i, v in enumerate(value))
        return " && ".join([f"{member}.size() == {len(value)}", *items])
    if isinstance(value, str):
        return f"{member}.as_string() == {_constant(value)}"
    if isinstance(value, float):
        return f"{member}.as_double() == {_constant(value)}"
    if isinstance(value, int):
        return f"{member} == {int(value)}"
    return f"{member}.is({_constant(value)})"


def _grid(launch: Launch, fields: dict[str, str], unknown: str) -> list[str]:
    """Write the grid as a table, because only its value for some constants was recorded."""

    def test(name: str, text: str) -> str:
        kinds = {type(parse_constant(texts[name])) for texts, _ in launch.grids if name in texts}
        member = f"meta.{fields[name]}"
        # To read a constant as another type is an error.
        return (
            f"{member}.is({_constant(parse_constant(text))})"
            if len(kinds) > 1
            else _test(member, text)
        )

    rows = {
        " && ".join(test(n, t) for n, t in texts.items() if n in fields): grid
        # A row that tests more names comes first.
        for texts, grid in sorted(launch.grids, key=lambda row: -len(row[0]))
    }
    if list(rows) == [""]:
        return [f"const infini::jit::Grid grid{_list(rows[''])};"]
    return [
        "const auto grid = [&](const auto& meta) -> infini::jit::Grid {",
        *(f"  if ({test or 'true'}) return {_list(grid)};" for test, grid in rows.items()),
        f"  return {unknown};  // Python's grid is not known for other constants.",
        "};",
    ]


def _body(
    launcher: Launcher, launch: Launch, tensor: Callable[[str], str], unknown_grid: str
) -> str:
    fields = field_names(launcher.name, launcher.layout)
    constants = {argument.name for argument in launcher.layout.arguments if argument.rule is None}
    lines = [f"::{launcher.name.qualified}_args args;"]
    for name, passed in launcher.passed(launch).items():
        text = (
            _constant(parse_constant(passed.item))
            if name in constants
            else _argument(name, passed, tensor)
        )
        # The struct stores only the address of a tuple or a descriptor.
        if name not in constants and passed.item.startswith(("(", "tensordesc")):
            lines.append(f"const auto {fields[name]}_value = {text};")
            text = f"{fields[name]}_value"
        shape = (
            f"  // {parse_item(passed.item).type}{passed.shape}, strides {passed.strides}"
            if passed.shape
            else ""
        )
        lines.append(f"args.{fields[name]} = {text};{shape}")
    lines += [
        *_grid(launch, fields, unknown_grid),
        f"return ::{launcher.name.qualified}(grid, stream, args);",
    ]
    return "".join(f"  {line}\n" for line in lines)


def _includes(launchers: Sequence[Launcher | Operator]) -> str:
    return "".join(f"#include <{each.name.target}/{each.name.name}.h>\n" for each in launchers)


def _function_to_copy(name: str, launcher: Launcher, launch: Launch) -> str:
    tensors: dict[str, str] = {}

    def parameter(tensor: str) -> str:
        plain = re.sub(r"\[(\d+)\]", r"_\1", tensor)
        tensors[tensor] = cpp.identifier(plain, {*_LOCALS, *tensors.values()})
        return tensors[tensor]

    body = _body(launcher, launch, parameter, "{-1}")
    parameters = ",\n    ".join(["void* stream", *(f"Pointer {each}" for each in tensors.values())])
    comment = cpp.comment([f"{launch.site}:", f"  {launch.code}"])
    return f"{comment}\ninfini::jit::Status {name}(\n    {parameters}) {{\n{body}}}\n"


def render_calls(launchers: list[Launcher]) -> str:
    functions: dict[str, str] = {}
    for launcher in launchers:
        for launch in {launch.site: launch for launch in reversed(launcher.launches)}.values():
            path, _, line = launch.site.rpartition(":")
            name = cpp.identifier(f"{launcher.name.name}_in_{Path(path).stem}_{line}", functions)
            functions[name] = _function_to_copy(name, launcher, launch)
    return (
        "// Each function is one call site of the Python program, translated to C++.\n"
        "// It uses the numbers from the first launch at that call site.\n"
        "// Copy the code that you need, and replace the numbers with your own.\n"
        "// Replace each grid too: it is right only for the recorded sizes.\n"
        f"{_includes(launchers)}\n#include <tuple>\n\nusing infini::jit::Pointer;\n\n"
    ) + "\n".join(functions.values())


def replay_launch(launcher: Launcher, launch: Launch) -> str:
    def tensor(name: str) -> str:
        return f"saved.tensor({cpp.string(name)})"

    return _body(launcher, launch, tensor, "saved.UnknownGrid()")


def replay_call(operator: Operator, call: FunctionCall) -> str:
    def view(name: str, is_tensor: bool) -> str:
        return f"saved.view({cpp.string(name)})" if is_tensor else "std::nullopt"

    operands = [
        view(name, given.kind == "tensor")
        if (given := call.arguments[name]).kind in {"tensor", "constant"}
        else _constant(parse_constant(given.text))
        for name in operator.arguments
    ]
    operands += [view(*r) for r in zip(operator.results, call.results, strict=True) if r[0] != "_"]
    listed = ",\n      ".join(["stream, workspace", *operands])
    return f"  infini::jit::Workspace workspace;\n  return ::{operator.name.qualified}({listed});\n"


def render_checks(launchers: Sequence[Launcher | Operator], checks: dict[str, str]) -> str:
    """`checks` has the code that replays each saved call, by the name of that call."""
    replays = "".join(
        f"    {{{cpp.string(name)}, [](const SavedCall& saved, void* stream) {{\n"
        f"{textwrap.indent(code, ' ' * 6)}    }}}},\n"
        for name, code in checks.items()
    )
    return (
        "// Replays a saved call, and compares its buffers with Python's results.\n"
        f"#include <infini/jit/saved_call.h>\n{_includes(launchers)}\n#include <tuple>\n\n"
        "using infini::jit::SavedCall;\n\n"
        "int main(int count, char** words) {\n"
        f"  return infini::jit::CheckSavedCall(count, words, {{\n{replays}  }});\n}}\n"
    )
