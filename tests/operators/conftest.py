import sys

import pytest
from support.running import JIT_PYTHON, TESTS, run

WANTED = "fla-core==0.6.2 einops liger-kernel==0.8.7 flag-gems==5.0.2 sqlalchemy==2.0.48 pyyaml"


@pytest.fixture
def libraries(once, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", *WANTED.split()]
    site = once("operator-libraries", lambda directory: run(*pip, "--target", directory))
    return {"PYTHONPATH": site, "HOME": tmp_path}


@pytest.fixture(scope="session")
def with_pytorch(device):
    """Return a function that runs a script. On the CPU, its kernels run in Triton's interpreter."""

    def script(*words, **more):
        env = {"TEST_DEVICE": device, "PYTHONDONTWRITEBYTECODE": 1}
        env |= {"TRITON_INTERPRET": 1} if device == "cpu" else {}
        env |= more | {"PYTHONPATH": f"{TESTS}:{more.get('PYTHONPATH', TESTS)}"}
        return run(JIT_PYTHON, *words, env=env)

    return script
