"""Tests `record`, which turns a Python program's launches into a C++ project that checks them."""

import importlib.util
import json
import re
import shutil
import sys

import pytest
from support.running import PACKAGES, TESTS, build, infini_build, run, says, write_files

# The tests' Python has NumPy. A Python that was set up only for Triton may not have it.
ENV = {
    "INFINI_JIT_PYTHON": sys.executable,
    "PYTHONPATH": TESTS / "stand_in",
    "PYTHONDONTWRITEBYTECODE": 1,
}
NO_CARD = ENV | {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module")
def recorded(once, device):
    if device != "cpu" and importlib.util.find_spec("torch") is None:
        pytest.skip("needs PyTorch")

    def make(directory):
        source = shutil.copytree(PACKAGES / "recorded", directory / "my 程序")
        words = [
            "-o",
            "../out",
            "--check",
            "--target",
            "my-ops",
            "--max-saved",
            1,
            "--",
            "program.py",
        ]
        kind, env = ("stand-in", NO_CARD) if device == "cpu" else ("cuda", ENV)
        result = infini_build("record", *words, kind, env=env, cwd=source, status=1)
        (directory / "report").write_text(result.text)

    return once(f"recorded-{device}", make)


@pytest.mark.slow
def test_it_keeps_what_it_has_and_names_the_rest(recorded):
    report = (recorded / "report").read_text()
    assert "scale 187.0\nshift [0, 0, -2, -4, -6, -8, -10, 0, -14, 9, 10, 11]\n" in report
    assert "The program was killed by signal 6" in report
    for words in [
        r"program.py:\d+: uncopyable has no launcher: the kernel has no name .*\n.*Namespace",
        r"1 call\(s\) of follow have no check, since the kernel converts integers to pointers",
        r"2 call\(s\) of count have no check, since 4 calls are already saved that differ",
        r"1 call\(s\) of count have no check, since the buffers do not fit in .* of 1 MiB",
    ]:
        assert re.search(words, report), report
    lines = list(map(json.loads, (recorded / "out/kernels.jsonl").read_text().splitlines()))
    counts = [x["arguments"] for x in lines if x["kernel"].startswith("my_ops::count")]
    # Two of these launches come from other processes, and one comes from a thread.
    assert {(call["value"], call.get("num_warps")) for call in counts} == {
        *(("i32", None), ("i32:1", None), ("i32:16", None), ("i32", "1"), ("i32", "2"))
    }
    lists = (recorded / "out/kernels.cmake").read_text()
    assert '"STEP=twice" "MODE=Mode.minus"' in lists
    assert 'FROM_CALLER "ROWS"' in lists
    calls = (recorded / "out/calls.cc").read_text()
    assert "args.x = x;  // fp32[3, 70], strides [100, 1]" in calls
    assert "if (meta.BLOCK == 64) return {2, 1, 1};" in calls
    assert not list((recorded / "out").glob(".*"))


@pytest.mark.slow
def test_a_gpus_winners_are_recorded(recorded, device):
    lines = map(json.loads, (recorded / "out/kernels.jsonl").read_text().splitlines())
    keys = [line["key"] for line in lines if "config" in line]
    assert keys == [{"n": "70", "x": "*fp32", "out": "*fp32"}] * (device != "cpu")


@pytest.mark.slow
def test_its_checks_pass_elsewhere_and_fail_for_a_changed_kernel(recorded, device, tmp_path):
    moved = shutil.copytree(recorded, tmp_path / "moved")

    def cycle(where, *options, status=0):
        return build(
            moved / "out",
            tmp_path / where,
            "--device",
            where,
            *options,
            step="cycle",
            status=status,
        )

    for where in {"cpu", device}:
        result = cycle(where)
        assert "100% tests passed out of 13" in result.words.replace(", 0 tests failed", "")
        assert "warning" not in result.text

    ops = moved / "my 程序/ops.py"
    text = ops.read_text().replace("factor + 1.0", "factor + 1.0 + (i == 5) * (row == 2)")
    ops.write_text(text.replace("tl.store(source + 7,", "tl.store(source + 11,"))
    out = cycle(device, status=1).out
    assert says(out, "scale: out[2, 5] is 156", "155", "1 element")
    assert "shift: new[6] is -12, and Python's is 0." in out
    assert says(out, "shift: new + 10", "outside its view", "is 0", "is 11")
    assert "2 tests failed" in out
    assert "1 tests failed" in cycle(device, "-DCHECK_TOLERANCES=fp32=0.01", status=1).out


@pytest.mark.slow
def test_a_saved_call_of_version_1_is_read_and_a_bad_one_is_refused(tmp_path):
    program = """
        import numpy, host_tensors, ops
        ops.count[(3,)](host_tensors.from_numpy(numpy.ones(2, "i4")), 5)
    """
    write_files(
        tmp_path, {"main.py": program, "ops.py": (PACKAGES / "recorded/ops.py").read_text()}
    )
    infini_build("record", "-o", "out", "--check", "--", "-m", "main", env=NO_CARD, cwd=tmp_path)
    build(tmp_path / "out", tmp_path / "build", "--device", "cpu")
    sample = (TESTS / "samples/1.call").read_bytes()

    def check(data, *words):
        (tmp_path / "count.1.call").write_bytes(data)
        result = run(
            tmp_path / "build/kernels_checks", tmp_path / "count.1.call", *words, status=None
        )
        assert result.status == ("all buffers match Python's results" not in result.out)
        return result.text

    assert "all buffers match" in check(sample)
    assert "Upgrade infini-build" in check(sample.replace(b"call 1", b"call 2"))
    assert "'fp32' is not a tolerance" in check(sample, "fp32")
    for bad in [
        sample[:-1],
        sample + b"x",
        b"",
        sample.replace(b"1 2 1\n", b"1 3 1\n"),
        sample.replace(b" 8 1", b" 99999999999999 1"),
    ]:
        assert "is damaged" in check(bad)


def test_a_grid_function_that_raises_is_named_as_the_cause(tmp_path):
    program = """
        import numpy, host_tensors, ops
        try:
            ops.count[lambda meta: (1 // 0,)](host_tensors.from_numpy(numpy.ones(2, "i4")), 5)
        except ZeroDivisionError:
            print("the program saw its own error")
    """
    ops = (PACKAGES / "recorded/ops.py").read_text()
    write_files(tmp_path, {"main.py": program, "ops.py": ops})
    result = infini_build("record", "-o", "out", "main.py", env=NO_CARD, cwd=tmp_path, status=1)
    assert result.out == "the program saw its own error\n"
    assert says(result.err, "count has no launcher", "ZeroDivisionError")


@pytest.mark.slow
@pytest.mark.triton(3, 9)
def test_it_follows_wrappers_named_tuples_functions_and_descriptors(tmp_path):
    program = """
        import typing, numpy, triton, triton.language as tl
        from host_tensors import from_numpy
        from triton.tools.tensor_descriptor import TensorDescriptor

        class Steps(typing.NamedTuple):
            row: int
            column: int

        class Layout(typing.NamedTuple):
            steps: Steps

        class Doubling(triton.KernelInterface):
            def __init__(self, fn):
                self.fn = fn

            def run(self, *given, **named):
                return self.fn.run(*given, GAIN=2, **named)

        @triton.jit
        def negate(value):
            return -value

        @Doubling
        @triton.jit
        def put(out, source, layout: Layout, finish, GAIN: tl.constexpr = 1):
            values = source.load([0]) * layout.steps.column * GAIN
            tl.store(out + tl.arange(0, 4), finish(values))

        out, data = from_numpy(numpy.zeros(4, "f4")), from_numpy(numpy.full(4, 1.0004, "f4"))
        source = object.__new__(TensorDescriptor)
        vars(source).update(base=data, shape=[4], strides=[1], block_shape=[4])
        source.round_f32_to_tf32 = True
        put[(1,)](out, source, Layout(Steps(2, 3)), negate)
        print(out.tolist()[0])
    """
    write_files(tmp_path, {"main.py": program})
    result = infini_build("record", "-o", "out", "--check", "main.py", env=NO_CARD, cwd=tmp_path)
    assert result.out.startswith("-6.0\n")
    checked = build(tmp_path / "out", tmp_path / "build", "--device", "cpu", step="cycle")
    assert "100% tests passed" in checked.out


def test_it_overwrites_nothing_and_writes_no_empty_project(tmp_path):
    write_files(
        tmp_path, {"old/calls.cc": "mine", "idle.py": "import sitecustomize as s; print(s.MINE)"}
    )
    write_files(tmp_path, {"site/sitecustomize.py": "MINE = 'still imported'"})
    env = NO_CARD | {"PYTHONPATH": tmp_path / "site"}

    def record(*words, status=1):
        return infini_build("record", *words, env=env, cwd=tmp_path, status=status)

    assert "already has calls.cc. Nothing was run" in record("-o", "old", "--", "idle.py").err
    result = record("-o", "new", "--", "idle.py")
    assert (result.out, "made no launch" in result.err) == ("still imported\n", True)
    assert list((tmp_path / "new").iterdir()) == []
    assert "No program is given" in record("-o", "new", status=2).err
    assert "such as fp32=1e-3" in record("-o", "new", "--tolerance", "fp32=x", "a.py", status=2).err
