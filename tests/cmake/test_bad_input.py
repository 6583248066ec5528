"""A mistake stops configuring or building, with an error that shows its cause, place and fix."""

import json
import venv

import pytest
from support.running import build, run, says, write_files, write_project

KERNEL = """\
import triton
import triton.language as tl


@triton.jit
def add(x, out, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, mask=i < n))


@triton.jit
def helper(x):
    return tl.load(x) + missing


@triton.jit
def broken(x):
    tl.store(x, helper(x))


@triton.autotune([triton.Config({"BLOCK": 8}), triton.Config({"BLOCK": 16})], key=[])
@triton.heuristics({"EVEN": lambda args: True})
@triton.jit
def tuned(x, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    tl.store(x, BLOCK)


def wrapper(x):
    add[(1,)](x)


@triton.heuristics({"ROWS": lambda args: args["x"].shape[0]})
@triton.jit
def shaped(x, ROWS: tl.constexpr):
    tl.store(x, ROWS)


@triton.heuristics({"SIZE": lambda args: args["n"] + 1})
@triton.jit
def sized(x, n, SIZE: tl.constexpr):
    tl.store(x, SIZE)


@triton.autotune([triton.Config({}, num_warps=w, pre_hook=print) for w in (1, 2)], key=[])
@triton.jit
def hooked(x):
    tl.store(x, 1)


@triton.autotune(
    [triton.Config({}, num_warps=w) for w in (1, 2)],
    key=[],
    prune_configs_by={"early_config_prune": lambda c, named, **_: c[named["x"].data_ptr() % 2 :]},
)
@triton.jit
def pruned(x):
    tl.store(x, 1)
"""
TOO_MANY = ", ".join(f"a{i}" for i in range(257))
FILES = {
    "add.py": KERNEL,
    "syntax.py": "import triton\n\ndef add(:\n",
    "imports.py": "import triton\nimport not_installed\n",
    "raises.py": "\n\nraise ValueError('no card')\n",
    "probes.py": "import triton\ntriton.runtime.driver.active.get_empty_cache_for_benchmark()\n",
    "asks.py": "from triton.runtime import driver\n"
    "driver.active.utils.get_device_properties(0)['multiprocessor_count']\n",
    "latin.py": b"import triton\n# caf\xe9\n",
    "merged.jsonl": "\n<<<<<<< HEAD\n",
    "other.jsonl": "[1, 2]\n",
    "newer.jsonl": '{"version": 2, "kernel": "k::add"}\n',
    "empty.jsonl": "",
    "nul.py": b"import triton\n# \0\n",
    "wide.py": f"import triton\n@triton.jit\ndef add({TOO_MANY}): pass\n",
    "many.jsonl": "".join(
        json.dumps(
            {
                "version": 1,
                "kernel": "many::add",
                "arguments": {"x": "*fp32", "out": "*fp32", "n": "i32", "BLOCK": str(i)},
            }
        )
        + "\n"
        for i in range(10_001)
    ),
}
ADD = "SOURCE add.py KERNEL add"

AT_CONFIGURE = {
    "SOURCE nothing.py KERNEL add": ["There is no file", "nothing.py (given as SOURCE)"],
    "SOURCE add.py": ["KERNEL is missing"],
    "KERNEL add": ["SOURCE is missing"],
    "SOURCE add.py KERNEL add.": ["must be plain names", "Holder.kernel"],
    f"{ADD} MODULE add": ["Both SOURCE and MODULE"],
    f"{ADD} CONSTANT BLOCK=8": ["'CONSTANT' is not a keyword", "CONSTANTS, "],
    f"{ADD} NAME": ["NAME has no value"],
    f"{ADD} NO_JIT": ["NO_JIT is given with no SIGNATURES"],
    f"{ADD} DEVICE hygon": ["DEVICE is hygon"],
    f"{ADD}) \ninfini_add_jit_launcher(k {ADD}": ["already has", "named add", "NAME"],
}

AT_BUILD = {
    "SOURCE add.py KERNEL ad": [
        "no Triton kernel named ad",
        "Its kernels are: add, helper",
    ],
    "SOURCE add.py KERNEL wrapper": ["add.py:28: wrapper is a plain"],
    f"{ADD} CONSTANTS BLOK=8": [
        "add.py:6: add has no constexpr named BLOK",
        "Its constexprs are: BLOCK.",
    ],
    f"{ADD} CONSTANTS num_warps=8": ["add.py:6:", "move it to OPTIONS"],
    f"{ADD} CONSTANTS BLOCK=big": ["add.py:6:", "big is not a Python literal", "in quotes"],
    f"{ADD} CONSTANTS BLOCK=ON": ["Write True or False"],
    f"{ADD} CONSTANTS BLOCK = 8": ["'BLOCK', in CONSTANTS, is not NAME=VALUE"],
    f"{ADD} CONSTANTS BLOCK=8 BLOCK=16": ["gives BLOCK twice"],
    f"{ADD} OPTIONS num_warp=8": [
        "add.py:6:",
        "no back end knows: num_warp",
        "Did you mean num_warps?",
    ],
    f"{ADD} OPTIONS debug=OFF": ["takes True or False"],
    f"{ADD} FROM_CALLER warps": ["no option or heuristic named warps"],
    f"{ADD} DO_NOT_SPECIALIZE m": ["no non-constexpr parameter named m", "x, out, n."],
    f"{ADD} NAME class": ["NAME 'class'", "class_"],
    f'{ADD} SIGNATURES "*fp32, i32"': [
        "add.py:6: add takes 4 arguments",
        "has 2",
        "x, out, n, BLOCK.",
    ],
    f'{ADD} SIGNATURES "*fp32, *fp32, i32, 8, 8"': ["takes 4 arguments", "has 5"],
    f'{ADD} SIGNATURES "*f32, *fp32, i32, 8"': ["cannot take x from", "'*f32' is not a type"],
    f'{ADD} SIGNATURES "*fp32:8, *fp32, i32, 8"': ["hint that is not valid"],
    f'{ADD} SIGNATURES "*fp32, *fp32, u32, 8"': ["cannot take n from", "no call can pass u32"],
    f'{ADD} SIGNATURES "*fp32, *fp32, i32, 3"': [
        "add.py:7:",
        "power of 2",
        "while compiling [*fp32, *fp32, i32, 3]",
    ],
    'SOURCE add.py KERNEL broken SIGNATURES "*fp32"': [
        "add.py:13:",
        "missing is not defined",
        "called from",
        "add.py:18",
    ],
    'SOURCE add.py KERNEL tuned SIGNATURES "*fp32, BLOCK=4"': ["has no config"],
    "SOURCE add.py KERNEL shaped": [
        "add.py:32: the heuristic for ROWS",
        "reads .shape of an argument",
        "FROM_CALLER ROWS",
    ],
    'SOURCE add.py KERNEL sized SIGNATURES "*fp32, i32"': [
        "heuristic for SIZE",
        "cannot be determined",
    ],
    "SOURCE add.py KERNEL hooked": ["hooked is tuned with a config's pre_hook", "hooked.fn"],
    'SOURCE add.py KERNEL pruned SIGNATURES "*fp32" NO_JIT': ["values that the build does not"],
    f"{ADD} RECORDING merged.jsonl": ["merged.jsonl:2:", "is a merge conflict marker"],
    f"{ADD} RECORDING other.jsonl": ["other.jsonl:1:", "not a line of a recording"],
    f"{ADD} RECORDING newer.jsonl": ["newer.jsonl:1:", "has version 2"],
    f"{ADD} RECORDING empty.jsonl NO_JIT": ["empty.jsonl", "has no call of"],
    "SOURCE syntax.py KERNEL add": ["syntax.py:3: SyntaxError"],
    "SOURCE imports.py KERNEL add": ["imports.py:2: ModuleNotFoundError", "INFINI_JIT_PYTHON"],
    "SOURCE raises.py KERNEL add": ["raises.py:3: ValueError: no card"],
    "SOURCE probes.py KERNEL add": ["probes.py:2:", "compiled with no card", "ENVIRONMENT"],
    "SOURCE asks.py KERNEL add": ["asks.py:2:", "the card's processors", "CARD processors="],
    f"{ADD} CARD procesors=4": ["no fact named procesors", "Did you mean processors?"],
    f"{ADD} CARD processors=many": ["In CARD, processors is 'many'", "a whole number"],
    f"{ADD} IMPORT thin": ["IMPORT is 'thin'", "IMPORT full or IMPORT lean"],
    f"{ADD} CONSTANTS BLOCK=tl.nothing": ["tl has no attribute nothing (given in CONSTANTS)"],
    "SOURCE latin.py KERNEL add": ["latin.py:2:", "save the file as UTF-8"],
    "SOURCE nul.py KERNEL add": ["nul.py:2:", "save the file as UTF-8"],
    "SOURCE wide.py KERNEL add": ["wide.py:3:", "256"],
    f"{ADD} NAMESPACE many RECORDING many.jsonl": ["more than 10000 variants"],
    f"{ADD} RECORDING huge.jsonl": ["huge.jsonl", "256 MiB"],
    "MODULE no.such KERNEL add": ["No module named 'no'"],
}

COMPILE_ERRORS = {
    "k::add({1}, nullptr, p, p, 4)": "the argument 'BLOCK' is missing",
    "k::add({1}, nullptr, p, p, 4, 8, 9)": "k::add: too many arguments.",
    "k::add({1}, nullptr, p, (void*)p, 4, 8)": "'out' must be a number",
    'k::add({1}, nullptr, p, p, std::string("4"), 8)': "'n' must be a number",
    "k::add({1}, nullptr, p, p, 4, p)": "'BLOCK' must be a number",
    "k::add({1}, p, p, 4, 8, 8)": "'stream' is missing",
    "k::add(1.5, nullptr, p, p, 4, 8)": "'grid' must be {x, y, z} in integers",
}


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """One project with a target for each bad call. The first call is on line 4."""
    lines = [f"infini_add_jit_launcher(k{i} {call})" for i, call in enumerate(AT_BUILD)]
    lines += [f"infini_add_jit_launcher(k {ADD})"]
    project = write_project(tmp_path_factory.mktemp("bad"), "\n".join(lines), FILES)
    with (project / "huge.jsonl").open("wb") as sparse:
        sparse.truncate(2**28 + 1)
    build(project, project / "build", "--device", "cpu", step="configure")
    return project


@pytest.mark.parametrize("call", AT_CONFIGURE)
def test_at_configure(call, tmp_path):
    project = write_project(tmp_path, f"infini_add_jit_launcher(k {call})", {"add.py": KERNEL})
    result = build(project, tmp_path / "build", "--device", "cpu", step="configure", status=1)
    line = 4 + call.count("\n")
    for text in [*AT_CONFIGURE[call], f"CMakeLists.txt:{line} (infini_add_jit_launcher)"]:
        assert text in result.words


@pytest.mark.parametrize("call", AT_BUILD)
@pytest.mark.slow
def test_at_build(call, calls):
    number = list(AT_BUILD).index(call)
    (spec,) = (calls / f"build/infini-build/launchers/k{number}").glob("*.json")
    step = spec.with_suffix(".cc").relative_to(calls / "build")
    result = run("ninja", "-C", calls / "build", step, status=1)
    for text in [
        *AT_BUILD[call],
        f"in infini_add_jit_launcher, at {calls}/CMakeLists.txt:{4 + number}\n",
    ]:
        assert text in result.text


@pytest.mark.parametrize("call", COMPILE_ERRORS)
def test_a_wrong_cpp_call_is_one_short_error(call, calls, tmp_path):
    run("ninja", "-C", calls / "build", "infini-build/launchers/k/add.cc")
    (tmp_path / "main.cc").write_text(
        f"#include <k/add.h>\nbool F(float* p) {{ return {call}.ok(); }}\n"
    )
    includes = [
        f"-I{calls}/build/infini-build/{path}" for path in ("include", "launchers/k/include")
    ]
    result = run("c++", "-std=c++17", "-fsyntax-only", *includes, tmp_path / "main.cc", status=1)
    assert COMPILE_ERRORS[call] in result.err
    assert result.err.count("error:") == 1
    assert len(result.err.splitlines()) < 15


@pytest.mark.parametrize(
    ("kernel", "place"),
    [("MODULE vendor.ops", "vendor/cards.py:3"), ("SOURCE mine.py", "mine.py:2")],
)
def test_a_failure_deep_in_a_library_names_the_line_that_called_it(kernel, place, tmp_path):
    packages = {
        "framework.py": "def card():\n    raise RuntimeError('No CUDA GPUs are available')\n",
        "vendor/__init__.py": "",
        "vendor/ops.py": "from . import cards\n",
        "vendor/cards.py": "import framework\n\nNAME = framework.card()\n",
    }
    env = {"PYTHONPATH": write_files(tmp_path / "site-packages", packages)}
    cmake = f"infini_add_jit_launcher(k {kernel} KERNEL add)"
    project = write_project(tmp_path / "project", cmake, {"mine.py": "\nimport vendor.ops\n"})
    build(project, tmp_path / "build", "--device", "cpu", step="configure", env=env)
    step = "infini-build/launchers/k/add.cc"
    text = run("ninja", "-C", tmp_path / "build", step, env=env, status=1).text
    assert f"/{place}: RuntimeError: No CUDA GPUs are available" in text
    assert "ENVIRONMENT" in text


def test_a_python_without_triton_stops_only_the_launcher(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    python = tmp_path / "bare/bin/python"
    project = write_project(tmp_path / "project", f"infini_add_jit_launcher(k {ADD})", FILES)
    env = {"INFINI_JIT_PYTHON": python, "PYTHONPATH": ""}
    build(project, tmp_path / "build", "--device", "cpu", step="configure", env=env)
    result = run(
        "ninja", "-C", tmp_path / "build", "infini-build/launchers/k/add.cc", env=env, status=1
    )
    assert f"{python} has no Triton." in result.text
    assert "pip install triton" in result.text
    assert "CMakeLists.txt:4" in result.text


def test_a_python_that_does_not_exist_stops_the_configure(tmp_path):
    project = write_project(tmp_path, f"infini_add_jit_launcher(k {ADD})", FILES)
    result = build(
        project, tmp_path / "build", "--device", "cpu", "-DINFINI_JIT_PYTHON=python9", status=1
    )
    assert says(result.words, "INFINI_JIT_PYTHON is python9", "no such program")


def test_two_accelerators_stop_the_configure(tmp_path):
    result = build(
        write_project(tmp_path), tmp_path / "build", "-DWITH_NVIDIA=ON", "-DWITH_HYGON=ON", status=1
    )
    assert says(result.words, "Two accelerators", "WITH_NVIDIA", "WITH_HYGON")
    assert "CMakeLists.txt:3 (find_package)" in result.words
