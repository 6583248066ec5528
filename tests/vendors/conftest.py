import sys

import pytest
from support.running import JIT_PYTHON, python_with
from support.stand_in import vendor_triton
from support.vendors import VENDORS

# For each platform: the architecture, and the settings of the stand-in for its Triton.
CARDS = {
    "hygon": ("gfx906", None),
    "amd": ("gfx1100", None),
    "iluvatar": ("ivcore11", {"fork": "vendor_fork.py", "target": ["corex", 71, 64]}),
    "metax": ("xcore1000", {"fork": "vendor_fork.py", "target": ["maca", 80, 64]}),
    "moore": ("mp_31", {"fork": "vendor_fork.py", "target": ["musa", 31, 32]}),
    "cambricon": ("mtp_592", {"fork": "cambricon_fork.py"}),
    "ascend": ("Ascend910B4", None),
}


@pytest.fixture(scope="session")
def huaweis_python(once):
    """A Python that has the real triton-ascend, and the public part of Huawei's compiler."""
    if sys.version_info[:2] > (3, 11):
        pytest.skip("triton-ascend 3.2.0 needs Python 3.11 or older")

    wanted = ["triton-ascend==3.2.0", "ascendnpu-ir==1.2.0", "pybind11", "setuptools"]
    return once("triton-ascend", lambda directory: python_with(directory, *wanted)) / "bin/python"


@pytest.fixture
def on_platform(request, vendor, dtk, gfx906, tmp_path, monkeypatch):
    """Return a function that gives a platform's card to `tmp_path`, and returns CMake's options."""

    def options(name, **more):
        architecture, settings = CARDS[name]
        python = JIT_PYTHON
        if name == "ascend":
            python = request.getfixturevalue("huaweis_python")
        elif settings:
            python = vendor_triton(tmp_path / "triton", **settings | more)
        monkeypatch.delenv("INFINI_JIT_PYTHON", raising=False)
        if architecture.startswith("gfx"):
            (tmp_path / "stand-in.cards").write_text(architecture)
        root = f"{VENDORS[name].variable}={vendor(name)}" if name in VENDORS else f"DTK_ROOT={dtk}"
        words = ["--device", name, "--arch", architecture]
        return [*words, f"-D{root}", f"-DINFINI_JIT_PYTHON={python}"]

    return options
