"""Operators of the functions in tests/packages/functions, called from Python, C++ and C."""

import pytest
from support.running import EXAMPLES, PACKAGES, build, run, says

pytestmark = [pytest.mark.third_party, pytest.mark.triton(3, 6)]


@pytest.fixture(scope="module")
def built(once, device):
    options = ["--device", device, "-DCMAKE_BUILD_TYPE=None"]
    return once(f"functions-{device}", lambda to: build(PACKAGES / "functions", to, *options))


@pytest.fixture
def scenario(built):
    return lambda name, **env: run(built / "scenarios", name, env={"INFINI_JIT_AUTOTUNE": 0} | env)


def test_they_give_pythons_results(built, with_pytorch):
    out = with_pytorch(PACKAGES / "functions/checks.py", built / "libops.so").out
    assert out.endswith("large_products\n")


def test_external_functions_are_the_users_cpp(scenario):
    one, two, failed, batched = scenario("externals").out.splitlines()
    assert (one, two) == ("6 0 16", "6 -2 28")
    assert failed == "error 6: fixed::projected: mm: no."
    assert says(batched, "EXTERNAL", "batch")


def test_a_batch_and_a_graph_keep_their_memory_when_the_workspace_grows(scenario):
    raised, batched, read, replayed = scenario("queues").out.splitlines()
    assert says(raised, "error 1: ops::chain", "has 5 rows")
    assert batched == "3 63 0"
    assert says(read, "error 6: ops::counted: functions.py:", "a batch or a capture")
    assert replayed == f"{8 * 1199 + 7} 0"


def test_temporaries_share_memory_and_a_warm_call_allocates_nothing(scenario):
    described, small, warm = scenario("memory").out.splitlines()
    assert described == "4096 1 8192"
    assert says(small, "error 4", "8192 bytes", "8191")
    assert warm == f"8192 0 {8 * 1023 + 7}"


def test_a_wrong_tensor_is_named_and_nothing_runs(scenario):
    *errors, untouched, right = scenario("mistakes", INFINI_JIT_COMPILE=0).out.splitlines()
    expected = [
        "'x' is i32[4], but must be fp32[N]",
        "'x' is fp32[2, 2], but must be fp32[N]",
        "'x' is None",
        "'x' is not contiguous",
        "'x' has a negative size",
        "'x' has a null address",
        "only 8 bytes",
        "N = 1000, but WHERE requires N < 1000",
        "'out' is fp32[5], but this result is fp32[4]",
        "'out' is a result, so it must be contiguous",
        "'x' is not on the current device",
        "'state' is fp32[4], but must be fp32[B] optional, which here is fp32[2]",
        "'new_state' overlaps 'out'",
    ]
    assert all(says(error, part) for error, part in zip(errors, expected, strict=True))
    assert (untouched, right) == ("0", "2.5")


@pytest.mark.parametrize("device", ["cpu"], indirect=True)
def test_a_c_program_needs_no_python(built):
    assert run(built / "from_c", clean=True).out == "2.5 4.5 6.5\n"


@pytest.mark.parametrize("jit", ["ON", pytest.param("OFF", marks=pytest.mark.repeat)])
def test_the_example(device, jit, tmp_path):
    options = ["--device", device, f"-DEXAMPLE_JIT={jit}"]
    build(EXAMPLES / "decode_attention", tmp_path, *options, step="cycle")
    if jit == "OFF":
        assert run(tmp_path / "decode_attention", clean=True).out.count(" 0 wrong") == 5
