"""A program that cannot compile still serves other sizes, absent pointers and newer cards."""

import pytest
from support.running import CHECKOUT, TESTS, build, run, says, write_project

from infini_build.project.inspection import inspect

pytestmark = pytest.mark.slow

KERNELS = """
import triton, triton.language as tl

@triton.jit
def rows(x, count, row_step, column_step):
    row = tl.program_id(0)
    at = x + row * row_step + tl.arange(0, 4) * column_step
    tl.store(at, tl.load(at, row < count) + 1, row < count)

@triton.heuristics({"HAS_BIAS": lambda arguments: arguments["bias"] is not None})
@triton.jit
def total(out, bias, state, HAS_BIAS: tl.constexpr):
    value = tl.load(bias) if HAS_BIAS else 0.0
    if state is not None:
        value += tl.load(state)
    tl.store(out, value)

def fits(configs, named, **more):
    given = {**named, **more}
    most = given["WIDTH"] // given["out"].element_size()
    kept = [config for config in configs if config.kwargs["BLOCK"] <= most]
    return kept or [triton.Config({"BLOCK": most})]

@triton.autotune([triton.Config({"BLOCK": n}) for n in (64, 8)], key=[],
                 prune_configs_by={"early_config_prune": fits})
@triton.jit
def pruned(out, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    tl.store(out, BLOCK)
"""
CMAKE = """
    set(common k SOURCE kernels.py NO_JIT)
    infini_add_jit_launcher(${common} KERNEL rows SIGNATURES "*fp32:16, i32:16, i32:16, i32:1")
    infini_add_jit_launcher(${common} KERNEL total OPTIONAL bias state
      SIGNATURES "*fp32, *fp32, None" "*fp32, None, *fp32")
    infini_add_jit_launcher(${common} KERNEL pruned
      SIGNATURES "*i32, 256" "*i32, 64" "*i64, 256" "*i32, 8")
    add_executable(demo main.cc)
    target_link_libraries(demo PRIVATE k)
"""
MAIN = """
    #include <k/pruned.h>
    #include <k/rows.h>
    #include <k/total.h>
    #include <iostream>
    #include <string>
    void Show(const infini::jit::Status& status, long value) {
      std::cout << (status.ok() ? std::to_string(value) : "error") << '\\n';
    }
    int main(int, char** words) {
      alignas(16) static float x[2000] = {1, 2, 4};
      const std::string what = words[1];
      const auto rows = [](float* start, int count, int step) {
        k::rows_args args;
        args.x = start; args.count = count; args.row_step = step; args.column_step = 1;
        infini::jit::VariantInfo info;
        std::cout << (k::rows_prepare(args, &info).ok() ? info.signature : "error") << '\\n';
      };
      if (what == "sizes") { rows(x, 32, 16); rows(x, 33, 16); rows(x, 1, 16); rows(x, 33, 5); }
      if (what == "addresses") { rows(x + 1, 32, 16); rows(x + 1, 33, 16); }
      for (int given = 0; what == "optional" && given < 4; ++given) {
        const auto status = k::total({1}, nullptr, x, given & 1 ? x + 1 : nullptr,
                                     given & 2 ? x + 2 : nullptr);
        Show(status, static_cast<long>(x[0]));
      }
      const auto pruned = [](auto out, int width) {
        const auto status = k::pruned({1}, nullptr, &out, width);
        Show(status, out);
      };
      if (what == "pruned") pruned(0, std::stoi(words[2]));
      if (what == "wide") pruned(0L, std::stoi(words[2]));
    }
"""


@pytest.fixture(scope="module")
def demo(once):
    def make(directory):
        write_project(directory, CMAKE, {"kernels.py": KERNELS, "main.cc": MAIN})
        build(directory, directory / "build", "--device", "cpu")

    return lambda *words: run(once("shipping", make) / "build/demo", *words, clean=True)


def test_a_new_size_keeps_the_other_hints(demo):
    result = demo("sizes")
    assert result.out.splitlines() == [
        "*fp32:16, i32:16, i32:16, i32:1",
        "*fp32:16, i32, i32:16, i32:1",
        "*fp32:16, i32, i32:16, i32:1",
        "*fp32:16, i32, i32, i32:1",
    ]
    assert result.err == ""


def test_the_variant_with_no_hints_is_reported_once(demo):
    result = demo("addresses")
    assert result.out.splitlines() == ["*fp32, i32, i32, i32"] * 2
    (warning,) = result.err.splitlines()
    assert says(warning, "k::rows", "no hints", 'SIGNATURES "*fp32, i32:16, i32:16, i32:1"')


def test_optional_pointers_may_be_present_or_absent(demo):
    assert demo("optional").out.split() == ["0", "2", "4", "6"]


def test_an_optional_pointer_needs_a_type(tmp_path):
    call = 'k SOURCE kernels.py KERNEL total OPTIONAL state SIGNATURES "*fp32, None, None"'
    write_project(tmp_path, f"infini_add_jit_launcher({call})", {"kernels.py": KERNELS})
    text = build(tmp_path, tmp_path / "build", "--device", "cpu", status=1).text
    assert says(text, "passes a pointer for state", "OPTIONAL")


@pytest.mark.parametrize(
    ("words", "block"),
    [("pruned 256", 64), ("pruned 64", 8), ("wide 256", 8), ("pruned 8", 2), ("wide 8", "error")],
)
def test_the_build_runs_a_pruner_that_reads_constants_and_types(demo, words, block):
    assert demo(*words.split()).out == f"{block}\n"


@pytest.mark.usefixtures("cuda_toolkit")
def test_a_gpu_build_knows_which_hints_matter_and_serves_newer_cards(tmp_path):
    kernels = (CHECKOUT / "benchmarks/shipped/kernels.py").read_text().replace("128", "64")
    layout = "i32:16, i32:1, i32:16, i32:1, i32:16, i32:1"
    cmake = f"""
        infini_add_jit_launcher(k SOURCE kernels.py KERNEL matmul NO_JIT
          SIGNATURES "*fp16:16, *fp16:16, *fp16:16, i32:16, i32:16, i32:16, {layout}")
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    main = """
        #include <k/matmul.h>
        #include <iostream>
        int main() {
          auto* x = reinterpret_cast<infini::rt::Float16*>(256);
          std::cout << k::matmul({1}, nullptr, x, x, x, 63, 64, 64, 64, 1, 64, 1, 64, 1).message();
        }
    """
    write_project(tmp_path, cmake, {"kernels.py": kernels, "main.cc": main})
    build(tmp_path, tmp_path / "build", "--arch", "sm_80")
    assert len(inspect(tmp_path / "build/demo")[0].variants) == 4

    def on_stand_in(architecture, shared_bytes=99 << 10):
        flags = [f"-DARCHITECTURE={architecture}", f"-DSHARED_BYTES={shared_bytes}", "-shared"]
        flags += ["-fPIC", "-Wl,-soname,libcuda.so.1", "-o", tmp_path / "libcuda.so.1"]
        run("c++", *flags, TESTS / "stand_in/idle_driver.cc")
        env = {"LD_PRELOAD": tmp_path / "libcuda.so.1", "INFINI_JIT_LOG": 1}
        return run(tmp_path / "build/demo", env=env)

    for architecture in (80, 86, 89):
        result = on_stand_in(architecture)
        assert result.out == ""
        assert f"[*fp16:16, *fp16:16, *fp16:16, i32, i32:16, i32:16, {layout}]" in result.err
    assert "shared memory" in on_stand_in(86, 1024).out
    for architecture in (75, 90):
        assert f"Add sm_{architecture} to INFINI_ARCHITECTURES" in on_stand_in(architecture).out
