"""vLLM's `current_platform` describes the target, and not the machine that builds."""

import sys

import pytest
from support.running import run

pytestmark = pytest.mark.third_party

WANTED = ["vllm==0.35.0", "regex", "psutil", "packaging"]
KERNEL = """
from vllm.platforms import current_platform as found

FACTS = {"CUDA": found.is_cuda(), "ROCM": found.is_rocm(), "PDL": found.is_arch_support_pdl()}

@triton.autotune([triton.Config(FACTS)], [])
@triton.jit
def put(CUDA: tl.constexpr, ROCM: tl.constexpr, PDL: tl.constexpr):
    pass
"""


@pytest.mark.parametrize(
    ("device", "target", "true"),
    [
        ("nvidia", "sm_90", ["CUDA", "PDL"]),
        ("nvidia", "sm_80", ["CUDA"]),
        ("hygon", "gfx906", ["ROCM"]),
        ("cpu", None, []),
    ],
)
def test_current_platform(read_kernel, once, device, target, true):
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", *WANTED]
    site = once("vllm", lambda directory: run(*pip, "--target", directory / "site-packages"))
    text = f"import sys\nsys.path.append('{site}/site-packages')" + KERNEL
    plan = read_kernel(text, target, device=device, import_mode="").describe().plan
    assert [name for name, text in plan.configs[0].items() if text == "True"] == true
