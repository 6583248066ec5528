"""Compares one operator with its reference, on the CPU. It runs in the Python that has PyTorch."""

import functools
import importlib
import importlib.machinery
import runpy
import sys
import types
from pathlib import Path
from unittest import mock

import torch
from cases import CASES
from support.operator_calls import Operator, copied, flat

from infini_build.model.dtypes import TYPES

LENGTHS = (1, 37, 203)


class Mocks:
    """Gives vLLM and SGLang a mock for each missing module, so that they can be imported."""

    def find_spec(self, name, *_):
        frame = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        wants = frame.f_globals["__name__"].partition(".")[0] in {"vllm", "sglang"}
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if wants else None

    def create_module(self, spec):
        return mock.MagicMock(__path__=[], __spec__=spec, __name__=spec.name)

    def exec_module(self, _): ...


def interpreted(name, case, directory):
    module, function = name.split(":")
    # In Triton 3.9's interpreter, `&` of two scalar conditions may give a mask of integers.
    memory = importlib.import_module("triton.runtime.interpreter")._interpreter
    load, store = memory.load, memory.store
    memory.load = lambda pointers, mask, *rest: load(pointers, mask.astype(bool), *rest)
    memory.store = lambda pointers, values, mask: store(pointers, values, mask.astype(bool))
    parts = module.split(".")
    if parts[0] in {"vllm", "sglang"}:
        # Their packages import whole engines. Only the function's own file is the reference.
        root = Path(importlib.util.find_spec(parts[0]).origin).parent
        triton = importlib.import_module("triton")
        utilities = {"triton": triton, "tl": triton.language, "HAS_TRITON": True}
        sys.modules["vllm.triton_utils"] = mock.MagicMock(**utilities)
        sys.modules[parts[0]] = mock.MagicMock(__path__=[], __spec__=None)
        sys.meta_path.append(Mocks())
        spec = importlib.util.spec_from_file_location(module, f"{root.joinpath(*parts[1:])}.py")
        spec.loader.exec_module(
            sys.modules.setdefault(module, importlib.util.module_from_spec(spec))
        )
        vars(sys.modules[module])["get_device_core_count"] = lambda _: 132
        torch.cuda.current_device = lambda: 0
        torch.cuda.get_device_properties = lambda _: types.SimpleNamespace(
            multi_processor_count=132
        )
    if case.objects:
        found = runpy.run_path(f"{directory}/call.py")["call"]
    else:
        found = functools.reduce(getattr, function.split("."), importlib.import_module(module))
    constants = {n: eval(text) for n, text in (x.split("=") for x in case.constants.split())}
    if function.endswith(".apply"):
        return lambda **named: found(*named.values())
    return functools.partial(found, **constants)


def argument(declared, formula, length):
    names = vars(torch) | {"T": length}
    if "[" not in declared:
        return eval(formula or "0.25", names)
    dtype, sizes = declared.split("[")
    values = eval(formula or f"randn([{sizes})", names)
    values = values > 0 if dtype == "i1" else values * (1 if formula or "f" in dtype else 50)
    return values.to(getattr(torch, TYPES[dtype].torch))


def main(name, directory, library):
    case = CASES[name]
    operator = Operator(library, f"{Path(library).stem.removeprefix('lib')}_f", case.results)
    reference = (
        (lambda **named: eval(case.reference, vars(torch) | named | {"T": length}))
        if case.reference
        else interpreted(name, case, directory)
    )
    torch.manual_seed(0)
    for length in LENGTHS:
        values = case.values or {}
        ours = {n: argument(x, values.get(n), length) for n, x in case.declared.items()}
        theirs = {n: copied(x) for n, x in ours.items()}
        expected = [*flat(reference(**theirs))[: case.results], *theirs.values()]
        found = [torch.full_like(x, 77).contiguous() for x in expected[: case.results]]
        operator.into(*ours.values(), *found)
        for a, b in zip([*found, *ours.values()], expected, strict=True):
            if isinstance(b, torch.Tensor) and b.is_floating_point() and b.numel():
                size = b.float().nan_to_num(0, 0, 0).abs().max().item()
                limit = case.tolerance or {2: 4e-3, 4: 1e-4}.get(b.itemsize, 0)
                assert a.dtype == b.dtype
                torch.testing.assert_close(a.float(), b.float(), rtol=limit, atol=limit * size)
            else:
                torch.testing.assert_close(a, b)


main(*sys.argv[1:])
