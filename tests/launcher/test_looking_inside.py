"""Tests what debuggers, profilers, traces, dumps and `inspect` show."""

import itertools
import json
import re

import pytest
from support.running import EXAMPLES, build, infini_build, run, says, write_project

FILES = {
    "my ops.py": """
        import triton
        import triton.language as tl

        @triton.jit
        def helper(x):
            return tl.load(x + tl.arange(0, 128))

        @triton.jit
        def put(source, out):
            value = helper(source)
            tl.store(out + tl.arange(0, 128), value + 1)
    """,
    "main.cc": """
        #include <k/put.h>
        #include <string>

        int main(int, char** words) {
          const std::string what = words[1];
          float* whole = new float[128]();
          float* bad = what[0] == 'w' ? reinterpret_cast<float*>(16) : new float[100]();
          const bool loads = what.find("load") != std::string::npos;
          if (what == "spin") return !k::put({5000000}, nullptr, whole, new float[128]).ok();
          return !k::put({1}, nullptr, loads ? bad : whole, loads ? whole : bad).ok();
        }
    """,
}
CMAKE = """
    infini_add_jit_launcher(k SOURCE "my ops.py" KERNEL put ${MORE})
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""
LINES = {"load": "my ops.py:7", "store": "my ops.py:12"}
BUILDS = {
    "release": [],
    "debug": ["-DCMAKE_BUILD_TYPE=Debug", "-DMORE=NO_JIT;SIGNATURES;*fp32:16, *fp32:16"],
    "sanitized": ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS=-fsanitize=address"],
}


@pytest.fixture
def demo(once):
    def built(kind):
        def make(directory):
            write_project(directory, CMAKE, FILES)
            build(directory, directory / "build", "--device", "cpu", *BUILDS[kind])

        return once(f"tools-{kind}", make) / "build/demo"

    return built


@pytest.mark.slow
@pytest.mark.needs("gdb")
@pytest.mark.parametrize("access", LINES)
def test_a_debugger_shows_the_kernels_line(demo, access):
    out = run(
        "gdb", "-batch", "-ex", "run", "-ex", "bt", "--args", demo("debug"), f"wild {access}"
    ).out
    assert re.search(rf"triton_put.*{LINES[access]}\n", out), out


@pytest.mark.slow
@pytest.mark.parametrize("access", LINES)
def test_the_address_sanitizer_shows_the_kernels_line(demo, access):
    report = run(demo("sanitized"), f"short {access}", status=1).err
    assert "heap-buffer-overflow" in report
    assert re.search(rf"triton_put.*{LINES[access]}\b", report), report


@pytest.mark.slow
@pytest.mark.needs("valgrind")
@pytest.mark.parametrize("kind", ["debug", "release"])
def test_valgrind_names_the_kernel(demo, kind, cold):
    env = {"INFINI_JIT_CACHE_DIR": cold}
    run(demo(kind), "spin", env=env)
    assert bool(list(cold.glob("*.module"))) == (kind == "debug")
    report = run("valgrind", "-q", demo(kind), "short store", env=env).err
    assert re.search(r"Invalid write.*triton_put", report, re.DOTALL), report
    assert (LINES["store"] in report) == (kind == "debug")
    assert "module " in infini_build("cache", "list", env=env).out
    infini_build("cache", "clear", env=env)
    assert list(cold.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "symbols"), [("debug", 0), ("release", 1)])
def test_the_variable_decides_whether_a_kernel_gets_a_file(demo, kind, symbols, cold):
    run(demo(kind), "spin", env={"INFINI_JIT_CACHE_DIR": cold, "INFINI_JIT_SYMBOLS": symbols})
    assert len(list(cold.glob("*.module"))) == symbols


@pytest.mark.slow
@pytest.mark.needs("perf")
def test_perf_names_the_kernel(demo, tmp_path):
    if run("perf", "record", "-o", tmp_path / "data", "true", status=None).status:
        pytest.skip("perf cannot record on this machine")
    env = {"HOME": tmp_path}
    run("perf", "record", "-o", tmp_path / "data", demo("release"), "spin", env=env)
    assert "triton_put" in run("perf", "report", "-i", tmp_path / "data", "--stdio", env=env).out


@pytest.mark.slow
def test_a_dump_has_each_stage_even_of_what_is_cached(demo, tmp_path):
    run(demo("release"), "spin")
    run(demo("release"), "spin", env={"INFINI_JIT_DUMP_DIR": "dump"}, cwd=tmp_path)
    (variant,) = tmp_path.glob("dump/k.put/*")
    assert {p.name for p in variant.iterdir()} == {
        "signature.txt",
        "kernel.ttir",
        "kernel.cc",
        "kernel.so",
    }
    assert (variant / "signature.txt").read_text() == "*fp32:16, *fp32:16\n"
    assert "triton_put" in (variant / "kernel.cc").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("vendor", ["nvidia", "hygon"])
def test_inspect_agrees_with_what_the_compiler_dumped(vendor, request, tmp_path):
    if vendor == "nvidia":
        request.getfixturevalue("cuda_toolkit")
        options, target = [], "sm_90"
    else:
        options, target = (
            [f"-DDTK_ROOT={request.getfixturevalue('dtk')}"],
            request.getfixturevalue("gfx906"),
        )
    more = "-DMORE=OPTIONS;num_warps=2;SIGNATURES;*fp32:16, *fp32:16;*fp16, *fp64"
    source = write_project(
        tmp_path,
        CMAKE + 'infini_add_jit_launcher(k SOURCE "my ops.py" KERNEL put NAME bare)',
        FILES,
    )
    build(
        source,
        "build",
        "--arch",
        target,
        more,
        *options,
        env={"INFINI_JIT_DUMP_DIR": "dump"},
        cwd=tmp_path,
    )
    bare, put = json.loads(infini_build("inspect", "--json", tmp_path / "build/libk.a").out)[
        "kernels"
    ]
    assert (bare, put["compiles"]) == ({"name": "k::bare", "compiles": True, "variants": []}, True)
    dumps = {(d / "signature.txt").read_text().strip(): d for d in tmp_path.glob("dump/k.put/*")}
    assert len(dumps) == len(put["variants"]) == 2
    for variant in put["variants"]:
        dump = dumps[variant["signature"]]
        image = (dump / "kernel.bin").read_bytes()
        if vendor == "nvidia":
            tool = request.getfixturevalue("cuda_toolkit").device_compiler.with_name("cuobjdump")
            usage = run(tool, "-res-usage", dump / "kernel.bin").out if tool.exists() else ""
        else:
            usage = (dump / "kernel.amdgcn").read_text()
        if stated := re.search(r"(?:REG:|\.vgpr_count: *)(\d+)", usage):
            assert variant["registers"] == int(stated[1])
        threads = 64 if vendor == "nvidia" else 128
        assert (variant["target"], variant["bytes"], variant["threads"]) == (
            target,
            len(image),
            threads,
        )
        assert 0 < variant["registers"] < 64
        assert variant["spilled_bytes"] == 0
    assert says(
        infini_build("inspect", tmp_path / "build/demo").out, "k::put: 2 variants", "can compile"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("target", "options"), [("gfx906", ""), ("sm_90", "OPTIONS maxnreg=32")])
def test_inspect_shows_spills(target, options, dtk, gfx906, cuda_toolkit, tmp_path):
    cmake = f"""
        infini_add_jit_launcher(k SOURCE "{EXAMPLES}/softmax_matmul/matmul.py" KERNEL matmul NO_JIT
          CONSTANTS TILE=64 DEPTH=32 SIGNATURES "*fp32, *fp32, *fp32, i32, i32, i32" {options})
    """
    build(write_project(tmp_path, cmake), tmp_path / "build", "--arch", target, f"-DDTK_ROOT={dtk}")
    _, head, row = infini_build("inspect", tmp_path / "build/libk.a").out.splitlines()
    assert int(row.split()[head.split().index("spilled")]) > 100


def test_inspect_refuses_what_it_cannot_read(tmp_path):
    sample = b"infini-jit-variant %s 1\nkernel k\n\nx"
    for data, words in [
        (b"text", "is not a program"),
        (sample % b"1", "damaged"),
        (sample % b"2", "Upgrade"),
    ]:
        (tmp_path / "file").write_bytes(data)
        assert words in infini_build("inspect", tmp_path / "file", status=1).err


def spans(path, category):
    return [event for event in json.loads(path.read_text()) if event.get("cat") == category]


@pytest.mark.slow
def test_a_trace_has_compiles_tuning_and_each_launch(batches, device, cold, tmp_path):
    trace = tmp_path / "trace.json"
    assert batches("untuned", trace="trace.json", autotune=1, cache_dir=cold).out.endswith("16\n")
    assert [event["name"] for event in spans(trace, "compile")] == ["compile kernels::summed"] * 2
    assert [event["name"] for event in spans(trace, "tune")] == ["tune kernels::summed"]
    first = len(spans(trace, "kernel"))

    # A second process appends to the trace file, from two libraries.
    batches("libraries", trace=trace)
    kernels = sorted(spans(trace, "kernel")[first:], key=lambda event: event["ts"])
    assert sorted(event["name"] for event in kernels) == ["kernels::mix"] * 6 + ["theirs::mix"] * 6
    assert kernels[0]["args"] == {"signature": "*u32:16, i32, i32, 3", "grid": [1, 1, 1]}
    assert len(spans(trace, "launch")) == (first + 12) * (device != "cpu")
    for a, b in itertools.pairwise(spans(trace, "kernel")[:first]):
        assert a["ts"] + a["dur"] <= b["ts"]


@pytest.mark.slow
def test_a_trace_leaves_another_file_whole(batches, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "error 7: kernels::mix: cannot trace to" in batches("waits", trace="notes").out
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.slow
def test_a_trace_on_a_dcu_has_a_row_for_the_stream(stand_in_runner, tmp_path):
    stand_in_runner("batches")("captured", trace="trace.json", graphs=1)
    assert [len(spans(tmp_path / "trace.json", kind)) for kind in ("launch", "kernel")] == [40, 30]
    assert '"name": "thread_name"' in (tmp_path / "trace.json").read_text()
