"""Builds the example wheel as users do, and uses it in an environment that has no Triton."""

import importlib.util
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support.running import EXAMPLES, JIT_PYTHON, PACKAGES, run
from support.wheels import OFFLINE

PIP = (sys.executable, "-m", "pip")


def use(directory, script, library, wanted):
    """Run `script` in a new environment that has the built wheel.

    The environment also gets each entry of `library`'s parent directory that `wanted` accepts.
    """
    venv.create(directory / "env", symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": directory / "env"}))
    for path in Path(importlib.util.find_spec(library).origin).parents[1].iterdir():
        if wanted(path.name):
            (site / path.name).symlink_to(path)
    python = directory / "env/bin/python"
    run(*PIP, "--python", python, "install", *OFFLINE, *directory.glob("norms-*.whl"))
    assert "No module named triton" in run(python, "-m", "triton", clean=True, status=1).err
    env = {"INFINI_JIT_LOG": 1, "HOME": directory / "home"}
    result = run(python, PACKAGES / "wheel_users" / script, clean=True, env=env)
    assert not list(directory.glob("home/.cache/infini-build/*"))
    return dict(line.split(": ", 1) for line in result.out.splitlines())


@pytest.mark.slow
@pytest.mark.repeat  # CI runs this test with the newest Python.
def test_numpy(wheelhouse, tmp_path):
    # pip isolates the build, which hides Triton. The build must find Triton without any flag.
    options = ["--quiet", "--no-index", "--no-cache-dir", "-f", wheelhouse, "-w", tmp_path]
    run(*PIP, "wheel", *options, EXAMPLES / "python_extension")
    said = use(tmp_path, "with_numpy.py", "numpy", lambda name: name.startswith("numpy"))
    cases = ("float32", "float16", "wide", "one column", "strided", "offset", "read-only", "empty")
    assert said == dict.fromkeys(cases, "right") | {
        "float64": "x must be float32, float16 or bfloat16.",
        "mixed": "weight must have the type and device of x.",
        "short": "weight must have one axis, as long as the last of x.",
        "list": "x and weight must both be NumPy arrays, or both PyTorch tensors.",
    }


@pytest.mark.slow
@pytest.mark.repeat
def test_a_new_environment_is_told_where_triton_is(wheelhouse, tmp_path):
    # `build` makes a source distribution, and then builds the wheel from it. It does this in an
    # environment that has no Triton.
    env = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": wheelhouse, "INFINI_JIT_PYTHON": JIT_PYTHON}
    run(sys.executable, "-m", "build", "-o", tmp_path, EXAMPLES / "python_extension", env=env)
    said = use(tmp_path, "with_numpy.py", "numpy", lambda name: name.startswith("numpy"))
    assert (said["float32"], said["float16"]) == ("right", "right")


@pytest.mark.gpu
def test_pytorch_on_its_current_stream(tmp_path):
    if importlib.util.find_spec("torch") is None:
        pytest.skip("needs PyTorch")
    run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, EXAMPLES / "python_extension")
    unwanted = ("triton", "infini")
    said = use(tmp_path, "with_torch.py", "torch", lambda name: not name.startswith(unwanted))
    types = ("float32", "float16", "bfloat16")
    cases = [f"{type_} on {device}" for type_ in types for device in ("cuda", "cpu")]
    assert said == dict.fromkeys([*cases, "odd", "behind slow work", "in a graph"], "right") | {
        "on another stream": "wrong",
        "two devices": "weight must have the type and device of x.",
    }
