"""What an operator cannot repeat stops the build, with the line and a way out."""

import re
import textwrap

import pytest
from support.running import build, run, says, write_project

pytestmark = pytest.mark.third_party

HEAD = """
import functools, itertools, os, random, time
import numpy, torch, triton, triton.language as tl

TABLE, CACHE, COUNTS, SCALE = torch.ones(4), {}, {"calls": 0}, tl.constexpr(1)

TICKS, SEEN = itertools.count(), []

class State:
    calls = 0

@torch.library.custom_op("mine::relu", mutates_args=())
def relu(x: torch.Tensor) -> torch.Tensor:
    return x.clamp(0, 6)

def packed(x):
    return x.contiguous()

def part(x, share):
    return x[:1].clone() if share < 1 else x.clone()

@triton.jit
def put(out, value, BLOCK: tl.constexpr = 1):
    tl.store(out, value * SCALE)

@functools.cache
def ones(device):
    return torch.ones(4, device=device)
"""
X = '"x: fp32[N]"'
# The body of a function of x, the parts of the error, and the keywords after ARGUMENTS.
CASES = {
    "unknown": ("return x.sort()[0]", ["cannot repeat sort", "EXTERNAL aten.sort", "x.sort()"]),
    "matmul": ("return x[None] @ x[:, None]", ["EXTERNAL aten.mm"]),
    "caught": ("try: return x.sort()[0]\nexcept BaseException: return x", ["cannot repeat sort"]),
    "global_tensor": ("return x * TABLE[0]", ["made before the call"]),
    "cached_tensor": ("return x + ones(x.device)[0]", ["a tensor that an earlier call has stored"]),
    "cached_size": ("put[(1,)](x, CACHE.setdefault('n', len(x)))", ["a size that an earlier call"]),
    "counter": ("COUNTS['calls'] += 1\nput[(1,)](x, COUNTS['calls'])", ["in a second call"]),
    "late_counter": ("COUNTS['calls'] += 1\nput[(1,)](x, COUNTS['calls'] > 99)", ["COUNTS"]),
    "class_counter": ("State.calls += 1\nput[(1,)](x, State.calls > 99)", ["State"]),
    "iterator": ("put[(1,)](x, next(TICKS) > 99)", ["TICKS"]),
    "growing_list": ("SEEN.append(None)\nput[(1,)](x, len(SEEN) > 99)", ["SEEN"]),
    "seed": ("put[(1,)](x, torch.initial_seed() % 9)", ["initial_seed"]),
    "custom_operator": ("return relu(x)", ["mine.relu"]),
    "caught_stand_in": ("try: n = round(len(x) / 3, 1)\nexcept Exception: n = 1", ["stand-ins"]),
    "endless_loop": ("i = 0\nwhile i < len(x): i += 1024", ["branches", "WHERE"]),
    "attribute": ("x[1:].offset = 1", ["cannot set", "offset"]),
    "complex": ("return x[:2].view(torch.complex64)", ["complex64"], "RESULTS a"),
    "external_layout": ("return packed(x[::2]) + 1", ["contiguous"], "EXTERNAL packed"),
    "external_float": ("return part(x, len(x) / 9) + 1", ["share < 1"], "EXTERNAL part"),
    "random": ("put[(1,)](x, random.random())", ["random()", "as an argument"]),
    "rare_random": ("put[(1,)](x, int(random.random() < 1e-9))", ["random()"]),
    "torch_random": ("return torch.rand_like(x)", ["cannot repeat rand_like"]),
    "host_random": ("put[(1,)](x, int(torch.randint(10**9, [1]) == 0))", ["random"]),
    "numpy_random": ("put[(1,)](x, int(numpy.random.rand() < 1e-9))", ["random numbers"]),
    "clock": ("put[(1,)](x, int(time.time() > 0))", ["time()"]),
    "variable": ("put[(1,)](x, len(os.environ['PATH']))", ["variable PATH", "ENVIRONMENT"]),
    "loop": ("for i in range(len(x)): put[(1,)](x, i)", ["varies between calls", "WHERE"]),
    "lookup": ("put[(1,)](x, {4: 2}.get(len(x), 1))", ["varies between calls"]),
    "text": ("logs = {'4': 2}.get(f'{len(x)}', 1)", ["makes text from a size"]),
    "address": ("put[(1,)](x, torch.empty_like(x).data_ptr())", ["address of a temporary"]),
    "kernel_global": ("globals()['SCALE'] = tl.constexpr(2)\nput[(1,)](x, 1)", ["other values"]),
    "inner_kernel": ("triton.jit(put.fn)[(1,)](x, 1)", ["is made during the call"]),
    "stream": ("put[(1,)](x, torch.cuda.current_stream().cuda_stream)", ["current_stream"]),
    "always_fails": ("assert x.ndim == 2, 'two axes'\nput[(1,)](x, 1)", ["two axes", "ARGUMENTS"]),
    "open_constant": ("put[(1,)](x, 1, len(x))", ["constexpr BLOCK", "WHERE"], "NO_JIT"),
    "too_many_results": ("return x + 1", ["RESULTS has 2 names"], "RESULTS a b"),
    "number_result": ("return len(x)", ["not a tensor"], "RESULTS a"),
    "no_parameter": ("return x", ["no parameter named y"], "CONSTANTS y=1"),
    "unused_external": ("return x + 1", ["never calls aten.mm"], "EXTERNAL aten.mm"),
    "no_external": ("return x + 1", ["is not a PyTorch operator"], "EXTERNAL aten.nothing"),
}


@pytest.fixture(scope="module")
def errors(once):
    def make(directory):
        bodies = [
            f"def {n}_(x):\n{textwrap.indent(case[0], '    ')}\n" for n, case in CASES.items()
        ]
        lines = [
            f"infini_add_operator(ops SOURCE bad.py FUNCTION {n}_ ARGUMENTS {X} {''.join(more)})"
            for n, (_, _, *more) in CASES.items()
        ]
        write_project(directory, "\n".join(lines), {"bad.py": "\n".join([HEAD, *bodies])})
        result = build(directory, directory / "build", "--device", "cpu", status=1)
        (directory / "text").write_text(result.text)

    text = (once("operator-refusals", make) / "text").read_text()
    found = re.findall(r"(?s)(.*?)((?:\n  in infini_add_operator, at \S+)+)", text)
    return {int(n) - 4: error for error, places in found for n in re.findall(r":(\d+)", places)}


@pytest.mark.parametrize("name", CASES)
def test_the_build_stops(name, errors):
    assert says(errors.get(list(CASES).index(name), "it builds"), *CASES[name][1])


def test_a_variable_that_the_build_did_not_have_stops_the_call(tmp_path):
    body = "def f(x):\n    put[(1,)](x, int(os.environ.get('A', 1)) + int(os.environ['B']))"
    cmake = """
        infini_add_operator(ops SOURCE f.py FUNCTION f ARGUMENTS "x: i32[1]" ENVIRONMENT B=2)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE ops)
    """
    main = """
        #include <ops/f.h>
        #include <iostream>
        int main() {
          int x = 0;
          infini::jit::Workspace workspace;
          std::cout << ops::f(nullptr, workspace, {&x, {1}}).message() << x;
        }
    """
    write_project(tmp_path, cmake, {"f.py": HEAD + body, "main.cc": main})
    build(tmp_path, tmp_path / "build", "--device", "cpu", "-DCMAKE_BUILD_TYPE=None")
    assert run(tmp_path / "build/demo").out == "3"
    assert says(run(tmp_path / "build/demo", env={"A": 5}).out, "reads A", "ENVIRONMENT.0")
