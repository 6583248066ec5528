"""One program uses every name of Runtime and Driver, on each device."""

import os
import re

import ml_dtypes
import numpy as np
import pytest
from support.running import EXAMPLES, PACKAGES, build, run, write_project
from support.stand_in import recorded

from infini_build.model.cache_file import swap_slashes

GPU = pytest.mark.gpu
# The last route runs Hygon's generated code, with real CUDA as the compatibility layer.
ROUTES = [
    "cpu",
    pytest.param("nvidia", marks=GPU),
    pytest.param("hygon-cuda", marks=pytest.mark.slow),
    pytest.param("hygon-hip", marks=pytest.mark.slow),
    pytest.param("hygon-real", marks=GPU),
]
WARP = {"cpu": 1, "nvidia": 32, "hygon-cuda": 64, "hygon-hip": 64, "hygon-real": 32}
STAND_INS = {"hygon-cuda", "hygon-hip"}


@pytest.fixture(scope="module", params=ROUTES)
def route(request):
    return request.param


@pytest.fixture(scope="module")
def options(request, route):
    device, _, api = route.partition("-")
    if device != "hygon":
        return ["--device", device]
    root = request.getfixturevalue("dtk" if route in STAND_INS else "dtk_over_cuda")
    return [
        "--device",
        device,
        f"-DDTK_ROOT={root}",
        f"-DINFINI_HYGON_API={api.replace('real', '')}",
    ]


@pytest.fixture
def programs(once, route, options):
    def make(directory):
        build(PACKAGES / "headers", directory, *options)
        run("ninja", "-C", directory, "stable")

    return once(f"headers-{route}", make)


@pytest.fixture
def scenario(programs, tmp_path):
    return lambda *words, program="runtime": run(
        programs / program, *words, clean=True, cwd=tmp_path
    ).out.splitlines()


def test_device_names(scenario):
    assert scenario("names") == ["cpu:0 hygon:3 hygon 3 111"]


def test_half_types_match_numpy(scenario, tmp_path):
    values = np.random.default_rng(3).integers(0, 2**32, 200000, "u4").view("f4")
    values = np.concatenate(
        [values[~np.isnan(values)], np.array([0, -0.0, 65519.99, 65520, 2**-25, np.inf], "f4")]
    )
    values.tofile(tmp_path / "in")
    scenario("halves", tmp_path / "in", tmp_path / "out")
    data = (tmp_path / "out").read_bytes()
    wide = np.frombuffer(data[: 65536 * 8], "f4").reshape(-1, 2)
    narrow = np.frombuffer(data[65536 * 8 :], "u2").reshape(-1, 2)
    for column, kind in enumerate([np.float16, ml_dtypes.bfloat16]):
        with np.errstate(all="ignore"):
            np.testing.assert_array_equal(
                wide[:, column], np.arange(65536, dtype="u2").view(kind).astype("f4")
            )
            np.testing.assert_array_equal(narrow[:, column], values.astype(kind).view("u2"))


def test_what_every_platform_can_do(scenario, route):
    last, *rest = scenario("anywhere")
    assert last.endswith(" 1")
    assert rest == ["7 8 3", "4", "5", "6", f"warp={WARP[route]} "]


def test_device_queries(scenario, route):
    assert scenario("device") == [f"0 {WARP[route]} 1 1 1"]


def test_memory(scenario):
    assert scenario("memory") == ["7 9 5 7"]


def test_events(scenario):
    assert scenario("events") == ["1 2 1"]


def test_a_graph_runs_only_when_replayed(scenario):
    assert scenario("graph") == ["1 3"] * 3


def test_a_capture_can_fork_and_a_wait_spoils_it(scenario, route):
    if route in STAND_INS:
        pytest.skip("the stand-in does not model captures across streams")
    assert scenario("forked_capture") == ["0", "8 6", "900 901"]


@pytest.mark.parametrize("shape", [(2, 3), (4, 3, 5), (2,) * 8, (2,) * 8 + (3,), (2,) * 11])
def test_tensor_views_match_numpy(scenario, shape):
    whole = np.zeros(shape, "i2")
    expected = []
    for view in (whole, whole.T, whole[-1], whole.T[1]):
        strides = [stride // 2 for stride in view.strides]
        offset = (view.ctypes.data - whole.ctypes.data) // 2
        facts = [offset, view.size, view.shape[-1], strides[-1], int(view.flags.c_contiguous)]
        expected.append(" ".join(map(str, [*view.shape, "|", *strides, "|", *facts])))
    assert scenario("views", *shape, program="stable") == expected


def test_tensor_views_as_text_and_as_keys(scenario):
    assert scenario("view_text_and_keys", program="stable") == [
        "tensor([[1, 4], [2, 5], [3, 6]], dtype=int32, device='cpu:0')",
        "tensor(shape=[2, 3], dtype=float32, device='hygon:1')",
        "4 0 0 1",
        "5 7",
    ]


def test_a_misuse_is_explained(scenario):
    strides, name, device, last = scenario("misuse", program="stable")
    assert "2 sizes and 1 strides" in strides
    assert "'half' is not a DataType" in name
    assert "but this build has only cpu" in device
    assert last == "bfloat16"


def test_the_free_functions_follow_the_threads_device(scenario, route):
    device = route.partition("-")[0]
    lines = [line.split() for line in scenario("device_switch", program="stable")]
    assert [line[:2] for line in lines] == [[device, "1"], ["cpu", "2"], [device, "3"]]
    first, on_cpu, in_thread = (int(line[2]) for line in lines)
    assert on_cpu == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert first == in_thread
    assert (first == on_cpu) == (device == "cpu")


def test_the_driver_loads_launches_and_unloads(request, scenario, route, options, tmp_path):
    if route in STAND_INS:
        options = [*options, "--arch", request.getfixturevalue("gfx906")]
    elif route == "hygon-real":
        options = ["--device", "nvidia"]
    call = f"""infini_add_jit_launcher(k SOURCE "{EXAMPLES}/vector_add/add.py" KERNEL add NO_JIT
        CONSTANTS BLOCK=1024 SIGNATURES "*fp32, *fp32, *fp32, i32")"""
    build(write_project(tmp_path / "kernel", call), tmp_path / "build", *options, step="configure")
    run("ninja", "-C", tmp_path / "build", "infini-build/launchers/k/add.cc")
    embedded = (tmp_path / "build/infini-build/launchers/k/add.bin").read_bytes()
    header, image = swap_slashes(embedded).split(b"\n\n", 1)
    (tmp_path / "image").write_bytes(image)
    symbol = re.search(rb"\nsymbol (\w+)", header)[1].decode()
    assert scenario("driver", tmp_path / "image", symbol, 4 * WARP[route]) == [
        "1",
        "1",
        "0",
        "0 30 -1",
    ]

    if route in STAND_INS:
        # The stand-in's own checks must detect these mistakes.
        assert scenario("driver", tmp_path / "image", symbol, 4 * 32)[2] != "0"
        for mistake in ("layout", "order", "shared"):
            assert scenario("driver", tmp_path / "image", symbol, 4 * 64, mistake)[2] != "0"
        (tmp_path / "stand-in.cards").write_text("gfx936")
        with pytest.raises(AssertionError, match="gave 209"):
            scenario("driver", tmp_path / "image", symbol, 4 * 64)
        whys = {entry["why"] for entry in recorded(tmp_path, "refusal")}
        assert whys == {
            "not a code object",
            "wrong block size",
            "wrong target",
            "wrong argument layout",
            "too much shared memory",
        }
