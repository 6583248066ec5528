"""What OVERLAP does to a kernel's code. These tests need no GPU."""

import re
import subprocess

import pytest
from support.running import PACKAGES, triton_directory

from infini_build.model import cache_file

LINKS = (PACKAGES / "overlap/links.py").read_text()
ACCESS = r"(?:LDG|STG|ATOMG?|REDG?|LDGSTS|UTMA\w+|LD|ST)\b"
OWN_WAITS = pytest.mark.triton(3, 4)

pytestmark = pytest.mark.slow


@pytest.fixture
def compiled(read_kernel, tmp_path):
    def steps(kernel, target="sm_90", *, overlap=True, **options):
        """Return whether the launch is dependent, and the code's waits, releases and accesses."""
        fields = {"device": "nvidia", "kernel": kernel, "overlap": overlap, "options": options}
        worker = read_kernel(LINKS, target, **fields)
        variant = cache_file.read("variant", worker.compile("*u32:16, *u32:16, i32"))
        (tmp_path / "cubin").write_bytes(variant.content)
        command = [triton_directory() / "backends/nvidia/bin/nvdisasm", "-c", tmp_path / "cubin"]
        sass = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        names = {"ACQBULK": "wait", "PREEXIT": "release"}
        found = re.findall(rf"\*/\s+(?:@\S+ )?(ACQBULK|PREEXIT|{ACCESS})", sass)
        steps.printed = worker.printed()
        return variant.fields["dependent_launch"] == "1", [names.get(f, "access") for f in found]

    return steps


@pytest.mark.parametrize(
    ("kernel", "target"),
    [
        *((name, "sm_90") for name in ("mirror", "fill", "late_reader", "add_up", "leaves")),
        pytest.param("described", "sm_90", marks=pytest.mark.triton(3, 4)),
        pytest.param("mirror", "sm_100", marks=pytest.mark.triton(3, 3)),
        pytest.param("mirror", "sm_120", marks=pytest.mark.triton(3, 3)),
    ],
)
def test_the_wait_comes_before_every_access_and_before_the_release(compiled, kernel, target):
    dependent, (first, *rest) = compiled(kernel, target)
    assert (dependent, first, rest.count("release")) == (True, "wait", 1)
    assert set(rest) == {"release", "access"}


def test_an_older_card_gets_the_ordinary_code(compiled):
    assert compiled("mirror", "sm_80") == (False, ["access", "access"])
    assert compiled("mirror", overlap=False) == (False, ["access", "access"])


@OWN_WAITS
def test_a_kernel_keeps_its_own_waits(compiled):
    own = ["access", "wait", "release", "access"]
    assert compiled("reads_early", launch_pdl="True") == (True, own)
    # With no launch_pdl, Python starts this kernel after the previous kernel has ended.
    assert compiled("reads_early") == (True, ["wait", *own])
    assert compiled("mirror", launch_pdl="True")[1][0] == "wait"


@OWN_WAITS
def test_a_cooperative_launch_does_not_overlap(compiled):
    assert compiled("mirror", launch_cooperative_grid="True") == (False, ["access", "access"])
    assert "mirror ignores OVERLAP" in compiled.printed


@pytest.mark.parametrize(
    "fault",
    [
        r"ptx.replace(WAIT, '')",
        r"ptx.replace(WAIT, '').replace('st.global', WAIT + ' st.global')",
        r"ptx.replace(WAIT, '').replace(RELEASE, RELEASE + WAIT)",
    ],
)
def test_code_whose_wait_has_moved_is_never_launched_early(read_kernel, tmp_path, fault):
    """This assembler is a stand-in for one that reorders instructions. It calls the real one."""
    assembler = tmp_path / "ptxas"
    assembler.write_text(f"""#!/usr/bin/env python3
import os, sys
WAIT, RELEASE = "griddepcontrol.wait;", "griddepcontrol.launch_dependents;"
for path in [word for word in sys.argv if word.endswith(".ptx")]:
    ptx = open(path).read()
    open(path, "w").write({fault})
os.execv({str(triton_directory() / "backends/nvidia/bin/ptxas")!r}, sys.argv)
""")
    assembler.chmod(0o755)
    text = "@triton.jit\ndef put(x): tl.store(x, tl.load(x) + 1)"
    environment = {f"TRITON_PTXAS{name}_PATH": str(assembler) for name in ("", "_BLACKWELL")}
    worker = read_kernel(text, "sm_90", device="nvidia", overlap=True, environment=environment)
    assert cache_file.read("variant", worker.compile("*i32")).fields["dependent_launch"] == "0"
    assert "put ignores OVERLAP, since its machine code" in worker.printed()
