"""While a kernel is imported, questions about the card are answered for the build's target."""

import pytest
from support.running import run, says, write_files
from support.seeing import CALL, seen, showing

pytestmark = pytest.mark.slow

ASKS_TRITON = """
    import subprocess
    from triton.backends import backends
    from triton.runtime import driver
    card = driver.active.utils.get_device_properties(0)
    def lists(program):
        return subprocess.run(program, shell=True, capture_output=True).returncode == 0
    VALUE = (
        [name for name, backend in backends.items() if backend.driver.is_active()],
        driver.active.get_current_target().arch,
        card["max_shared_mem"],
        card["multiprocessor_count"],
        [program for program in ("nvidia-smi", "hy-smi", "rocm-smi") if lists(program)],
    )
    """
ASKS_PYTORCH = """
    import torch
    card = torch.cuda.get_device_properties(torch.cuda.current_device())
    VALUE = (
        torch.cuda.is_available(),
        torch.cuda.get_device_capability(),
        torch.cuda.get_device_name(0),
        card.warp_size,
        [name for name in ("cuda", "hip") if getattr(torch.version, name)],
    )
    """
# These files imitate a PyTorch for CUDA, on a machine with an old card.
PYTORCH = {
    "torch/__init__.py": "from . import cuda, version\nclass Tensor: pass",
    "torch/version.py": "cuda, hip = '12.1', None",
    "torch/cuda.py": """
        def is_available(): return True
        def current_device(): return 0
        def get_device_capability(device=None): return 6, 1
        def get_device_name(device=None): return "GTX 1080"
        def get_device_properties(device): raise RuntimeError("the real card was asked")
        """,
}
PROCESSORS = (
    "from triton.runtime import driver\nfacts = driver.active.utils.get_device_properties(0)\n"
)


def program(directory, name, text):
    (write_files(directory, {name: f"#!/bin/sh\n{text}\n"}) / name).chmod(0o755)
    return {"PATH": f"{directory}:{run('printenv', 'PATH').out.strip()}"}


@pytest.mark.usefixtures("cuda_toolkit")
def test_each_nvidia_target_answers_for_itself(generate):
    calls = {
        "t": f"SOURCE asks.py {CALL} CARD processors=132 sm_86:processors=84",
        "p": f'SOURCE torchy.py {CALL} CARD "sm_90:name=NVIDIA H100" "sm_86:name=\'A40\'"',
    }
    files = {"asks.py": showing(ASKS_TRITON), "torchy.py": showing(ASKS_PYTORCH)}
    step = generate(calls, files, "--arch", "sm_86,sm_90", installed=PYTORCH)
    assert seen(step("t")).splitlines() == [
        repr((["nvidia"], 86, 101376, 84, ["nvidia-smi"])),
        repr((["nvidia"], 90, 232448, 132, ["nvidia-smi"])),
    ]
    assert seen(step("p")).splitlines() == [
        repr((True, (8, 6), "A40", 32, ["cuda"])),
        repr((True, (9, 0), "NVIDIA H100", 32, ["cuda"])),
    ]


def test_a_dcu_is_described_in_a_machine_with_another_card(generate, dtk, gfx906, tmp_path):
    calls = {"t": f"SOURCE asks.py {CALL} CARD processors=60", "p": f"SOURCE torchy.py {CALL}"}
    files = {"asks.py": showing(ASKS_TRITON), "torchy.py": showing(ASKS_PYTORCH)}
    env = program(tmp_path / "bin", "nvidia-smi", "true") | {"DTK_ROOT": dtk}
    step = generate(calls, files, "--arch", gfx906, installed=PYTORCH, env=env)
    assert seen(step("t")) == repr((["amd"], gfx906, 65536, 60, ["rocm-smi"]))
    assert seen(step("p")) == repr((True, (9, 0), "Hygon gfx906", 64, ["hip"]))


def test_the_cpu_is_no_gpu_and_an_unknown_fact_cannot_be_caught(generate):
    caught = f"{PROCESSORS}try: VALUE = facts['multiprocessor_count']\nexcept: VALUE = 1"
    files = {"torchy.py": showing(ASKS_PYTORCH), "caught.py": showing(caught)}
    calls = {name[:-3]: f"SOURCE {name} {CALL}" for name in files}
    step = generate(calls, files, installed=PYTORCH)
    assert seen(step("torchy")).startswith("(False, (0, 0), 'CPU ")
    text = step("caught", status=1)
    assert says(text, "caught.py:5:", "card's processors")
    assert "CARD processors=" in text


def test_an_installed_packages_question_names_its_own_line(generate):
    installed = {"asking.py": showing(f"{PROCESSORS}VALUE = facts['multiprocessor_count']")}
    text = generate({"k": f"MODULE asking {CALL}"}, {}, installed=installed)("k", status=1)
    assert says(text, "asking.py:5:", "card's processors")


@pytest.mark.usefixtures("cuda_toolkit")
@pytest.mark.parametrize("real", ["8, 6", "8, 9"])
def test_only_a_real_card_of_the_targets_architecture_fills_a_gap(generate, real):
    cuda = f"""
        import types
        def is_available(): return True
        def current_device(): return 0
        def get_device_capability(device=None): return {real}
        def get_device_properties(device): return types.SimpleNamespace(multi_processor_count=84)
        """
    kernel = showing(
        "import torch\nVALUE = torch.cuda.get_device_properties(0).multi_processor_count"
    )
    installed = PYTORCH | {"torch/cuda.py": cuda}
    step = generate(
        {"k": f"SOURCE k.py {CALL}"}, {"k.py": kernel}, "--arch", "sm_86", installed=installed
    )
    text = step("k", status=int(real != "8, 6"))
    assert (seen(text), "CARD processors=" in text) == (
        ("84", False) if real == "8, 6" else ("", True)
    )


@pytest.mark.triton(3, 6)
def test_a_question_that_is_caught_while_a_kernel_compiles_still_stops_the_build(generate):
    kernel = f"""import triton
import triton.language as tl
{PROCESSORS}
@triton.constexpr_function
def count():
    try:
        return facts["multiprocessor_count"]
    except Exception:
        return 1

@triton.jit
def put(out):
    tl.store(out, count())
"""
    text = generate({"k": f"SOURCE k.py {CALL}"}, {"k.py": kernel})("k", status=1)
    assert says(text, "k.py:9:", "card's processors")


def agents(*units):
    return "".join(
        f"Agent {number}\n  Name: gfx906\n  Marketing Name: Z100\n  Compute Unit: {count}\n"
        for number, count in enumerate(units, 1)
    )


@pytest.mark.parametrize("units", [(60, 60), (60, 64)])
def test_the_dcus_at_configure_are_remembered(units, generate, gfx906, tmp_path):
    files = {"lib/libgalaxyhip.so": "", "include/hip/hip_runtime_api.h": ""}
    root = write_files(tmp_path / "dtk", files)
    program(root / "bin", "rocminfo", f"echo '{agents(*units)}'")
    kernel = showing(f"{PROCESSORS}VALUE = facts['multiprocessor_count']")
    options = ["--device", "hygon", f"-DDTK_ROOT={root}"]
    step = generate({"k": f"SOURCE k.py {CALL}"}, {"k.py": kernel}, *options)
    (root / "bin/rocminfo").unlink()
    step.configure_again()
    if len(set(units)) == 1:
        assert seen(step("k")) == "60"
    else:
        assert "CARD processors=" in step("k", status=1)


DRIVER = """
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int* device, int number) { *device = number; return number > 0; }
int cuDeviceTotalMem_v2(size_t* size, int device) { *size = 80ul << 30; return 0; }
int cuDeviceGetName(char* name, int size, int device) { strcpy(name, "NVIDIA H800"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? 9 : which == 16 ? 114 : 0;
  return !*value && which != 76;
}
"""


@pytest.mark.usefixtures("cuda_toolkit")
def test_the_nvidia_card_at_configure_gives_the_default(generate, tmp_path):
    env = program(tmp_path / "card", "nvidia-smi", "echo 9.0")
    source = write_files(tmp_path / "card", {"driver.c": DRIVER}) / "driver.c"
    run("cc", "-shared", "-fPIC", source, "-o", source.with_name("libcuda.so.1"))
    kernel = """
        import torch
        card = torch.cuda.get_device_properties(0)
        VALUE = card.name, card.multi_processor_count, card.total_memory >> 30
        """
    step = generate(
        {"k": f"SOURCE k.py {CALL} CARD memory={2**31}"},
        {"k.py": showing(kernel)},
        "--device",
        "nvidia",
        installed=PYTORCH,
        env=env | {"LD_LIBRARY_PATH": source.parent},
    )
    assert seen(step("k")) == repr(("NVIDIA H800", 114, 2))
