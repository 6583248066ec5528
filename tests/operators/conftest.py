import pytest
from support.running import JIT_PYTHON, TESTS, run


@pytest.fixture(scope="session")
def with_pytorch(device):
    """Return a function that runs a script. On the CPU, its kernels run in Triton's interpreter."""

    def script(*words, **more):
        env = {"TEST_DEVICE": device, "PYTHONDONTWRITEBYTECODE": 1}
        env |= {"TRITON_INTERPRET": 1} if device == "cpu" else {}
        env |= more | {"PYTHONPATH": f"{TESTS}:{more.get('PYTHONPATH', TESTS)}"}
        return run(JIT_PYTHON, *words, env=env)

    return script
