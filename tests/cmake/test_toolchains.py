"""CPU kernels use the project's toolchain, and a binary does not depend on where it was built."""

import re
import shutil

import pytest
from support.examples import is_right
from support.running import EXAMPLES, infini_build, run, says, write_files

pytestmark = pytest.mark.slow

TRIPLE = "aarch64-linux-gnu"
QEMU = ["qemu-aarch64", "-L", f"/usr/{TRIPLE}"]
GCC = f"set(CMAKE_CXX_COMPILER {TRIPLE}-g++)"
CLANG = f"set(CMAKE_CXX_COMPILER clang++)\nset(CMAKE_CXX_COMPILER_TARGET {TRIPLE})"
CLANG_BY_FLAG = f'set(CMAKE_CXX_COMPILER clang++)\nset(CMAKE_CXX_FLAGS_INIT "-target {TRIPLE}")'
AARCH64 = 183


def cross_build(name, compiler, directory, *options, processor="aarch64", status=0):
    for program in (f"{TRIPLE}-g++", QEMU[0], *re.findall(r"clang\+\+", compiler)):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    text = f"set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR {processor})\n{compiler}\n"
    toolchain = write_files(directory, {"arm.cmake": text}) / "arm.cmake"
    options = ("--device", "cpu", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", *options)
    return infini_build("build", EXAMPLES / name, "-B", directory, *options, status=status)


@pytest.mark.parametrize(
    ("name", "compiler", "processor"),
    [("vector_add", CLANG, "arm64"), ("softmax_matmul", GCC, "aarch64")],
    ids=["clang", "gcc"],
)
@pytest.mark.repeat
def test_an_example_for_aarch64_is_right_under_qemu(name, compiler, processor, tmp_path):
    cross_build(name, compiler, tmp_path, "-DEXAMPLE_JIT=OFF", processor=processor)
    image = (tmp_path / name).read_bytes()
    machines = [image[found.start() + 18] for found in re.finditer(b"\x7fELF\x02\x01\x01", image)]
    assert len(machines) > 1
    assert set(machines) == {AARCH64}
    assert is_right(name, run(*QEMU, tmp_path / name))


def test_a_target_among_the_flags_counts_at_run_time_too(tmp_path):
    cross_build("vector_add", CLANG_BY_FLAG, tmp_path)
    result = run(*QEMU, tmp_path / "vector_add", env={"INFINI_JIT_LOG": 1})
    assert is_right("vector_add", result)
    assert "load compiled" in result.err


def test_a_compiler_for_another_machine_is_refused(tmp_path):
    result = cross_build("vector_add", GCC, tmp_path, processor="riscv64", status=1)
    assert says(result.words, "compiles for aarch64", "riscv64")
    assert "CMAKE_SYSTEM_PROCESSOR" in result.words


@pytest.mark.parametrize(
    ("device", "jit"),
    [
        (["--device", "cpu"], True),
        pytest.param(["--arch", "sm_90"], False, marks=pytest.mark.repeat),
    ],
    ids=["cpu", "nvidia"],
)
def test_two_directories_give_the_same_bytes_and_no_path(device, jit, request, tmp_path):
    if "--arch" in device:
        request.getfixturevalue("cuda_toolkit")

    def built(root):
        shutil.copytree(EXAMPLES / "vector_add", root, ignore=shutil.ignore_patterns("build"))
        options = [*device, f"-DEXAMPLE_JIT={jit}", "-DCMAKE_BUILD_TYPE=Debug"]
        options += [f"-DCMAKE_CXX_FLAGS=-ffile-prefix-map={root}=."]
        # ccache is turned off, because it would rewrite the paths itself.
        infini_build("build", root, "-B", root / "build", *options, env={"CCACHE_DISABLE": 1})
        return [(root / "build" / name).read_bytes() for name in ("vector_add", "libkernels.a")]

    first, second = built(tmp_path / "one"), built(tmp_path / "deeper/and-longer")
    assert not any(bytes(tmp_path) in image for image in first)
    assert [a == b for a, b in zip(first, second, strict=True)] == [True, True]
