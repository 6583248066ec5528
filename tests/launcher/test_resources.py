"""Tests configs that compile, but need more resources than an NVIDIA card has."""

import pytest
from support.running import TESTS, run

REGISTERS = "Each thread uses too many registers"
TENSOR_MEMORY = "columns of tensor memory, and the device allows 512"


def tune(directory, kernel, cache, **variables):
    env = {"INFINI_JIT_LOG": 1, "INFINI_JIT_CACHE_DIR": cache} | variables
    return run(directory / "scenarios", kernel, env=env)


@pytest.mark.slow
@pytest.mark.usefixtures("cuda_toolkit")
@pytest.mark.parametrize(("kernel", "why"), [("powers", REGISTERS), ("products", TENSOR_MEMORY)])
@pytest.mark.triton(3, 3)
def test_such_a_config_is_passed_over(package, kernel, why, cold, tmp_path):
    driver = tmp_path / "libcuda.so.1"
    sources = [TESTS / f"stand_in/{name}_driver.cc" for name in ("limited", "idle")]
    flags = ["-std=c++17", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1,-z,muldefs"]
    run("c++", *flags, *sources, "-o", driver)
    result = tune(
        package("resources", "sm_100", "--arch", "sm_100"), kernel, cold, LD_PRELOAD=driver
    )
    assert why in result.err
    assert result.out == "launched 128 threads\n"


@pytest.mark.gpu
def test_a_real_card_passes_over_too_many_registers(package, cold):
    result = tune(package("resources", "nvidia"), "powers", cold)
    assert REGISTERS in result.err
    assert "choose the only usable config [B=16," in result.err
    assert result.out == ""
