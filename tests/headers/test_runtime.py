"""One program uses every name of Runtime and Driver, on each device."""

import re

import ml_dtypes
import numpy as np
import pytest
from support.running import EXAMPLES, PACKAGES, build, run, write_project
from support.stand_in import recorded

GPU = pytest.mark.gpu
# The last is Hygon's generated code, over a compatibility layer that is real CUDA.
ROUTES = [
    "cpu",
    pytest.param("nvidia", marks=GPU),
    "hygon-cuda",
    "hygon-hip",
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
def scenario(once, route, options, tmp_path):
    directory = once(f"headers-{route}", lambda d: build(PACKAGES / "headers", d, *options))
    return lambda *words: run(
        directory / "runtime", *words, clean=True, cwd=tmp_path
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


def test_the_driver_loads_launches_and_unloads(request, scenario, route, options, tmp_path):
    if route in STAND_INS:
        options = [*options, "--arch", request.getfixturevalue("gfx906")]
    elif route == "hygon-real":
        options = ["--device", "nvidia"]
    call = f"""infini_add_jit_launcher(k SOURCE "{EXAMPLES}/vector_add/add.py" KERNEL add NO_JIT
        CONSTANTS BLOCK=1024 SIGNATURES "*fp32, *fp32, *fp32, i32")"""
    build(write_project(tmp_path / "kernel", call), tmp_path / "build", *options, step="configure")
    run("ninja", "-C", tmp_path / "build", "infini-build/launchers/k/add.cc")
    header, image = (
        (tmp_path / "build/infini-build/launchers/k/add.bin").read_bytes().split(b"\n\n", 1)
    )
    (tmp_path / "image").write_bytes(image)
    symbol = re.search(rb"\nsymbol (\w+)", header)[1].decode()
    assert scenario("driver", tmp_path / "image", symbol, 4 * WARP[route]) == [
        "1",
        "1",
        "0",
        "0 30 -1",
    ]

    if route in STAND_INS:
        # The stand-in's own checks can fail.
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
