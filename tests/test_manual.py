"""The code samples in the documentation work, and its links are valid."""

import importlib.util
import os
import re
import shutil
from pathlib import Path

import pytest
from support import manual
from support.running import (
    CHECKOUT,
    JIT_PYTHON,
    OTHER_COPY,
    PACKAGES,
    TESTS,
    build,
    run,
    write_files,
    write_project,
)
from support.wheels import copy_source


@pytest.mark.slow
def test_the_guides_that_share_a_project(device, tmp_path):
    gpu = device != "cpu"
    if gpu and importlib.util.find_spec("torch") is None:
        pytest.skip("needs PyTorch")
    env = {"TRITON_CACHE_DIR": tmp_path / "triton"}
    build(write_project(tmp_path), tmp_path / "build", "--device", device, step="configure")
    assert manual.follow("guides/from-python.md", tmp_path, gpu, env) == 1 + gpu
    # The last guide shows what a first build prints.
    shutil.rmtree(tmp_path / "build/infini-build/launchers")
    env["INFINI_JIT_CACHE_DIR"] = tmp_path / "empty-cache"
    assert manual.follow("guides/from-triton-tools-compile.md", tmp_path, gpu, env) == 3


@pytest.mark.slow
@pytest.mark.parametrize(("page", "lines"), [("debugging", 5), ("other-languages", 3)])
def test_a_guide_for_the_cpu(page, lines, tmp_path):
    assert manual.follow(f"guides/{page}.md", tmp_path) == lines


@pytest.mark.third_party
@pytest.mark.parametrize(
    ("page", "lines"), [("from-a-program", 5), ("kernel-libraries", 2), ("pytorch-operator", 1)]
)
def test_a_guide_that_needs_pytorch(page, lines, device, tmp_path):
    if (page, device) == ("kernel-libraries", "nvidia"):
        pytest.skip("this guide uses the CPU device")
    env = with_pytorch(tmp_path) | ({"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {})
    assert manual.follow(f"guides/{page}.md", tmp_path, env=env) == lines


@pytest.mark.third_party
@pytest.mark.usefixtures("cuda_toolkit")
def test_the_guide_to_shipping(tmp_path):
    assert manual.follow("guides/without-python.md", tmp_path, env=with_pytorch(tmp_path)) == 4


def with_pytorch(home):
    """In the guides, `python` must be the Python that has PyTorch."""
    path = os.pathsep.join([str(Path(JIT_PYTHON).parent), os.environ["PATH"]])
    return {"PATH": path, "HOME": home}


@pytest.mark.slow
@pytest.mark.repeat
@pytest.mark.usefixtures("gfx906")
def test_the_guide_to_a_dcu(dtk, tmp_path):
    assert manual.follow("guides/hygon.md", tmp_path, env={"DTK_ROOT": dtk}) == 3


@pytest.mark.slow
def test_adding_a_platform(vendor, tmp_path):
    clone = copy_source(tmp_path / "clone")
    shutil.copytree(PACKAGES, clone / "tests/packages")
    env = OTHER_COPY | {"ACME_HOME": vendor("iluvatar")}
    assert manual.follow("guides/adding-a-platform.md", clone, env=env) == 2


@pytest.mark.slow
def test_a_launcher_takes_a_dltensor(tmp_path):
    if not Path("/usr/include/dlpack/dlpack.h").exists():
        pytest.skip("needs DLPack's header: Debian's libdlpack-dev")
    source = write_files(
        shutil.copytree(PACKAGES / "tensors", tmp_path / "s"), manual.files("cpp.md")
    )
    build(source, tmp_path / "build", "--device", "cpu")
    lacking = "tensors::peek: the argument 'x' has an element type that Triton does not support"
    lines = run(tmp_path / "build/tensors").out.splitlines()
    assert [line.partition(", or")[0] for line in lines] == [
        *("value 1.5", "pointer 1.5", "optional 1.5", "named 1.5", "offset 2.5", "int16 -7"),
        *("empty 0", "null -1", "nullopt -1", f"complex {lacking}", f"vector {lacking}"),
    ]


@pytest.mark.slow
@pytest.mark.triton(3, 3)
def test_the_infiniops_operator(tmp_path):
    main = """
        #include <iostream>
        #include "src/native/cpu/ops/relu/jit.h"
        int main() {
          using namespace infini;
          short in[] = {1, -2, 3, -4, 5, 6}, out[6] = {};
          ops::Operator<ops::Relu, jit::kDevice, 1>()(
              ops::Tensor(in, {2, 3}, rt::DataType::kInt16).T(),
              ops::Tensor(out, {3, 2}, rt::DataType::kInt16));
          for (short value : out) std::cout << value;
        }
    """
    files = manual.files("guides/infiniops.md")
    lists = f"""\
        cmake_minimum_required(VERSION 3.22)
        project(ops CXX)
        add_executable(infiniops main.cc)
        target_include_directories(infiniops PRIVATE "{TESTS}/stand_in/infiniops")
        target_link_libraries(infiniops PUBLIC infinirt)
        {files["CMakeLists.txt"]}
    """
    write_files(tmp_path, files | {"CMakeLists.txt": lists, "main.cc": main})
    hook = f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/without_infinirt.cmake"
    assert "Warning" not in build(tmp_path, tmp_path / "build", "--device", "cpu", hook).text
    assert run(tmp_path / "build/infiniops").out == "100536"


def test_the_chinese_readme_has_the_english_commands():
    english, chinese = (
        re.findall(r"```.*?```", (CHECKOUT / name).read_text(encoding="utf-8"), flags=re.DOTALL)
        for name in ("README.md", "README.zh-CN.md")
    )
    assert chinese == english != []


def test_links_lead_to_a_file_and_a_heading():
    pages = [*CHECKOUT.glob("*.md"), *manual.DOCS.rglob("*.md"), *CHECKOUT.glob("tests/*/*.md")]
    broken = []
    for page in pages:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https:)(\S+?)\)", prose):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
