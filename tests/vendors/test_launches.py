"""One suite for every platform: the grid and the bytes that reach the vendor's driver.

They are compared with Python's own packing of the arguments. For AMD and Ascend, they are also
compared with the vendor's own Triton launcher. NVIDIA and the CPU run real kernels elsewhere.
"""

import json
import os
import random
import re
import struct
from pathlib import Path

import pytest
from support.running import EXAMPLES, JIT_PYTHON, build, infini_build, run, says, write_project
from support.stand_in import SOURCES, recorded

from infini_build.platforms import ACCELERATORS

pytestmark = pytest.mark.slow

NEW = ["amd", "ascend", "cambricon"]
OTHERS = [n for n, p in ACCELERATORS.items() if p.triton_backend and n not in {*NEW, "nvidia"}]
KERNELS = """
import triton
import triton.language as tl

@triton.jit
def takes(out, a, b, c, d, e, f, g):
    tl.store(out, 1.0)

@triton.jit
def narrow(out, a: tl.int8, b: tl.int16, c: tl.float16):
    tl.store(out, 1.0)

@triton.jit
def product(out):
    cells = out + tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tl.store(cells, tl.exp(tl.dot(tl.load(cells), tl.load(cells))))
    tl.atomic_xor(out.to(tl.pointer_type(tl.int32)), 1)
"""
MAIN = """
#include <{header}>
#include <cstdio>
#include <cstdint>
template <typename T> T* At(std::uintptr_t address) {{ return reinterpret_cast<T*>(address); }}
void Show(const infini::jit::Status& status) {{
  if (!status.ok()) std::printf("%s\\n", status.message().c_str());
}}
int main() {{
  [[maybe_unused]] float* out = At<float>(4096);
  [[maybe_unused]] infini::jit::Batch batch;
  {body}
}}
"""


def random_argument(generator):
    """Return it in C++, in Python, and as the number that the kernel gets, if it gets one."""
    kind = generator.choice(["pointer", "int", "int", "long", "float", "bool", "none"])
    if kind == "pointer":
        cpp, dtype = generator.choice([("float", "float32"), ("std::int64_t", "int64")])
        address = 8 * generator.randrange(2**20, 2**40)
        return f"At<{cpp}>({address})", f"Tensor('{dtype}', {address})", address
    if kind == "float":
        value = generator.uniform(-9, 9)
        return repr(value), repr(value), int.from_bytes(struct.pack("<f", value), "little")
    if kind == "bool":
        value = generator.random() < 0.5
        return str(value).lower(), str(value), int(value)
    if kind == "none":
        return "std::nullopt", "None", None
    if kind == "long":
        value = generator.choice([-1, 1]) * generator.randrange(2**32, 2**62)
        return str(value), str(value), value % 2**64
    value = generator.choice([1, 0, 64, generator.randrange(-(2**31) + 1, 2**31)])
    return str(value), str(value), None if value == 1 else value % 2**32


@pytest.fixture
def launch(on_platform, tmp_path):
    """Return a function that builds and runs C++ statements, and returns what they print."""
    (tmp_path / "stand-in.any-address").touch()

    def launched(name, kernel, body, keywords="", **settings):
        cmake = f"""
            infini_add_jit_launcher(k SOURCE kernels.py KERNEL {kernel} {keywords})
            add_executable(main main.cc)
            target_link_libraries(main k)
        """
        files = {"kernels.py": KERNELS, "main.cc": MAIN.format(header=f"k/{kernel}.h", body=body)}
        project = write_project(tmp_path / "project", cmake, files)
        build(project, tmp_path / "build", *on_platform(name, **settings))
        return run(tmp_path / "build/main", cwd=tmp_path).out

    return launched


@pytest.fixture
def vendors_launcher(request, vendor, tmp_path):
    """Return a function that runs Python statements, and returns the stand-in's directory."""

    def launched(name, body, **variables):
        root, directory = vendor(name), tmp_path / "oracle"
        directory.mkdir()
        (directory / "stand-in.any-address").touch()
        (directory / "stand-in.cards").write_text("gfx1100")
        (directory / "calls.py").write_text(f"{KERNELS}\nout = Tensor('float32', 4096)\n{body}")
        env = {"TRITON_CACHE_DIR": directory, "TRITON_LIBHIP_PATH": root / "lib/libamdhip64.so"}
        python = JIT_PYTHON
        if name == "ascend":
            python = request.getfixturevalue("huaweis_python")
            (compiler,) = python.parents[1].glob("lib/*/site-packages/ascendnpuir/bin")
            env |= {"PATH": f"{root}/bin:{compiler}:/usr/bin:/bin", "TRITON_ENABLE_TASKQUEUE": 0}
            env |= {"LD_LIBRARY_PATH": root / "lib64"}
        script = SOURCES / "vendors/oracles/launch.py"
        run(python, script, name, root, "calls.py", env=env | variables, cwd=directory)
        return directory

    return launched


@pytest.mark.parametrize(
    "name", [*NEW, *(pytest.param(n, marks=pytest.mark.repeat) for n in OTHERS)]
)
def test_random_calls(name, launch, vendors_launcher, tmp_path):
    generator = random.Random(name)
    calls = [
        (
            [generator.randrange(1, 30) for _ in "xyz"],
            [random_argument(generator) for _ in range(7)],
        )
        for _ in range(6)
    ]
    cpp, python = "", ""
    for number, (grid, arguments) in enumerate(calls):
        sizes, where = ", ".join(map(str, grid)), ["nullptr", "batch"][number >= 3]
        cpp += f"Show(k::takes({{{sizes}}}, {where}, out, {', '.join(a[0] for a in arguments)}));\n"
        python += f"takes[{sizes}](out, {', '.join(a[1] for a in arguments)})\n"
    empty = "Show(k::takes({0}, nullptr, out, 0, 0, 0, 0, 0, 0, 0));"
    assert launch(name, "takes", f"{cpp}Show(batch.Submit(nullptr));{empty}") == ""

    launches = recorded(tmp_path, "launch")
    hidden = [0, 0] * (name not in {"ascend", "cambricon"})
    assert [(each["grid"], each["values"]) for each in launches] == [
        (grid, [4096, *(a[2] for a in arguments if a[2] is not None), *hidden])
        for grid, arguments in calls
    ]
    if name in {"amd", "ascend"}:
        theirs = vendors_launcher(name, python)
        for event in ("launch", "block"):
            assert recorded(tmp_path, event) == recorded(theirs, event)
    if name == "amd":
        assert {each["threads"] for each in launches} == {4 * 32}
    if name == "ascend":
        assert {each["number"] for each in recorded(tmp_path, "magic")} == {0x41415246}


@pytest.mark.parametrize("name", ["ascend", "cambricon"])
def test_narrow_numbers_have_their_own_bits_or_are_refused(name, launch, tmp_path):
    """Huawei's Triton, like upstream's 3.2, ignores the annotation of a float."""
    printed = launch(name, "narrow", "Show(k::narrow({1}, nullptr, out, -2, -3, 1.5));")
    if name == "cambricon":
        assert says(printed, "scalar parameter of type fp16", "fp32")
        assert recorded(tmp_path, "launch") == []
    else:
        (launched,) = recorded(tmp_path, "launch")
        assert launched["values"] == [4096, 0xFE, 0xFFFD, 0x3FC00000], printed


def test_ascends_workspace_locks_and_loop_over_programs(launch, vendors_launcher, tmp_path):
    grids = ["3, 2", "5", "70000", "4"]
    body = "".join(f"Show(k::product({{{grid}}}, nullptr, out));" for grid in grids)
    assert launch("ascend", "product", body, "ENVIRONMENT TRITON_ALL_BLOCKS_PARALLEL=1") == ""
    python = "\n".join(f"product[{grid},](out)" for grid in grids)
    theirs = vendors_launcher("ascend", python, TRITON_ALL_BLOCKS_PARALLEL=1)
    assert recorded(tmp_path, "launch") == recorded(theirs, "launch")
    for own, other in zip(recorded(tmp_path, "block"), recorded(theirs, "block"), strict=True):
        assert own.pop("workspace") >= other.pop("workspace") > 0
        assert own == other
    assert [each["blocks"] for each in recorded(tmp_path, "block")] == [6, 5, 20, 4]
    assert len(recorded(tmp_path, "allocation")) == 2
    assert recorded(tmp_path, "magic")[0]["number"] == 0x43554245


def test_ascends_limits_and_a_lock_that_does_not_start_at_zero(launch, tmp_path):
    body = """
        for (int y : {255, 256, 255}) Show(k::product({257, y}, nullptr, out));
        using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
        Runtime::Stream stream;
        Runtime::StreamCreate(&stream);
        Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal);
        Show(k::product({1}, stream, out));
    """
    too_many, captured = launch(
        "ascend", "product", body, "ENVIRONMENT STAND_IN_LOCK_VALUE=7"
    ).splitlines()
    assert says(too_many, "65535", "TRITON_ALL_BLOCKS_PARALLEL")
    assert says(captured, "scratch memory", "capture")
    assert [each["lock"] for each in recorded(tmp_path, "block")] == [7, 7]


def test_cambricons_grids_and_classes(launch, tmp_path):
    """FlagTree's launcher gave these numbers, for 12 clusters of 4 cores."""
    rows = [
        (3, 1, False, 3, 1),
        (48, 1, False, 48, 4),
        (52, 1, False, 52, 1),
        (52, 1, True, 52, 4),
        (53, 1, True, 53, 1),
        (3, 4, False, 12, 4),
    ]
    body = "".join(
        f"Show(k::product({{{x}}}, nullptr, out, {warps}, {str(shared).lower()}));"
        for x, warps, shared, *_ in [*rows, (16384, 4, False)]
    )
    printed = launch("cambricon", "product", body, "FROM_CALLER num_warps force_use_shared_memory")
    assert says(printed, "too long", "(16383, 65535, 65535)")
    seen = zip(recorded(tmp_path, "launch"), recorded(tmp_path, "class"), strict=True)
    assert [(each["grid"][0], kind["number"]) for each, kind in seen] == [r[3:] for r in rows]


def test_iluvatar_runs_32_warps(launch, tmp_path):
    body = "Show(k::takes({1}, nullptr, out, 0, 0, 0, 0, 0, 0, 0));"
    assert launch("iluvatar", "takes", body, "OPTIONS num_warps=32") == ""
    assert recorded(tmp_path, "launch")[0]["threads"] == 2048


def test_moores_own_descriptors_are_refused(launch):
    body, metadata = "Show(k::product({1}, nullptr, out));", {"product": {"tensordesc_meta": [{}]}}
    assert says(launch("moore", "product", body, metadata=metadata), "descriptor", "Moore Threads")


def test_a_profilers_scratch_memory_is_zeroed(launch, tmp_path):
    metadata = {"product": {"profile_scratch_size": 64}}
    assert (
        launch("moore", "product", "Show(k::product({3}, nullptr, out));", metadata=metadata) == ""
    )
    assert [(each["value"], each["bytes"]) for each in recorded(tmp_path, "fill")] == [(0, 192)]


@pytest.mark.parametrize("name", NEW)
def test_doctor_finds_the_card_and_checks_results(name, on_platform, tmp_path):
    words = on_platform(name)
    env = {"STAND_IN_CARDS": "gfx1100"}
    found = infini_build("doctor", "--json", *words[:2], *words[4:], env=env, cwd=tmp_path)
    report = json.loads(found.out)
    assert report["architectures"] == report["platforms"][name]["cards"] == [words[3]]
    assert {check["status"] for check in report["checks"]} == {"ok"}
    assert "square_tile" in {each["kernel"] for each in recorded(tmp_path, "launch")}


@pytest.mark.parametrize("name", NEW)
def test_cycle_passes_with_no_python_at_run_time(name, on_platform, tmp_path):
    words = [*on_platform(name), "-DEXAMPLE_JIT=OFF"]
    env = {"STAND_IN_CARDS": "gfx1100"}
    result = build(EXAMPLES / "vector_add", tmp_path, *words, step="cycle", env=env)
    assert "untested on hardware" in result.out
    assert len(recorded(tmp_path, "launch")) == 3
    (kernel,) = json.loads(infini_build("inspect", "--json", tmp_path / "vector_add").out)[
        "kernels"
    ]
    assert {variant["target"] for variant in kernel["variants"]} == {words[3]}


@pytest.mark.third_party
@pytest.mark.parametrize("name", NEW)
def test_an_operator_launches_its_kernels(name, on_platform, huaweis_python, tmp_path):
    """The stand-in does not compute these kernels, so the example finds wrong numbers."""
    (site,) = huaweis_python.parents[1].glob("lib/*/site-packages")
    ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
    (site / "pytorch.pth").write_text(run(JIT_PYTHON, "-c", ask).out)
    build(EXAMPLES / "decode_attention", tmp_path / "build", *on_platform(name))
    run(tmp_path / "build/decode_attention", cwd=tmp_path, status=1)
    assert {"attend", "join"} <= {each["kernel"] for each in recorded(tmp_path, "launch")}
    assert recorded(tmp_path, "refusal") == []


def test_the_real_hip_runtime_links_and_finds_no_card(tmp_path):
    usr = Path(os.environ.get("HIP_INCLUDE", "/usr/include")).parent
    if not list(usr.glob("lib/*/libamdhip64.so.*")) or Path("/dev/kfd").exists():
        pytest.skip("needs Debian's HIP runtime next to HIP_INCLUDE, and no AMD GPU")
    build(EXAMPLES / "vector_add", tmp_path, "--arch", "gfx942,gfx1100", f"-DROCM_PATH={usr}")
    assert re.search("(No|Invalid)Device", run(tmp_path / "vector_add", clean=True, status=1).err)
    (kernel,) = json.loads(infini_build("inspect", "--json", tmp_path / "vector_add").out)[
        "kernels"
    ]
    assert {(v["target"], v["threads"]) for v in kernel["variants"]} == {
        ("gfx942", 256),
        ("gfx1100", 128),
    }


def test_huaweis_triton_builds_for_the_cpu(huaweis_python, tmp_path):
    words = ["--device", "cpu", f"-DINFINI_JIT_PYTHON={huaweis_python}"]
    build(EXAMPLES / "vector_add", tmp_path, *words)
    assert run(tmp_path / "vector_add").out.count(", 0 wrong") == 3
