"""A launcher honours what the decorators of PyTorch's Inductor declare."""

import pytest
from support.running import build, run, write_project

from infini_build.errors import BuildError
from infini_build.model import cache_file

pytestmark = pytest.mark.third_party

KERNEL = """
import triton
import triton.language as tl
from torch._inductor.runtime import triton_heuristics as inductor
from torch._inductor.runtime.hints import DeviceProperties

CARD = DeviceProperties(
    type="cuda", index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536,
    max_threads_per_multi_processor=2048, warp_size=32,
)
TYPES = {{"out": "*i64", "rows": "i64", "columns": "i64"}}
META = {{"signature": TYPES, "device": CARD, "constants": {{}}, "configs": [{{}}], {more}}}

@inductor.{decorator}, triton_meta=META, inductor_meta={{"autotune_local_cache": False}})
@triton.jit
def put(out, rows, columns{block}):
    tl.store(out + tl.arange(0, 1024), rows * columns)
"""
TEMPLATE = {"decorator": "template(num_stages=2, num_warps=8", "block": ""}
POINTWISE = {
    "decorator": "pointwise({'x': 4096}, filename=__file__",
    "block": ", XBLOCK: tl.constexpr",
}
MAIN = """
#include <k/fixed.h>
#include <k/put.h>

#include <iostream>

int main() {
  static std::int64_t out[1024];
  const auto show = [](const infini::jit::Status& status) {
    std::cout << out[0] << status.message() << ' ';
  };
  show(k::put([](const auto& meta) { return meta.XBLOCK > 0; }, nullptr, out, 100000, 100000));
  show(k::fixed({1}, nullptr, out, 100000, 200000));
}
"""


@pytest.fixture(autouse=True)
def _cache(monkeypatch, tmp_path):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))


def test_types_and_configs(tmp_path):
    cmake = """
        infini_add_jit_launcher(k SOURCE k.py KERNEL put)
        infini_add_jit_launcher(k SOURCE k.py KERNEL put NAME fixed CONSTANTS XBLOCK=4)
        add_executable(demo main.cc)
        target_link_libraries(demo PRIVATE k)
    """
    files = {"k.py": KERNEL.format(more="", **POINTWISE), "main.cc": MAIN}
    build(write_project(tmp_path / "source", cmake, files), tmp_path, "--device", "cpu")
    assert run(tmp_path / "demo").out.split() == [str(10**10), str(2 * 10**10)]


def test_options(read_kernel):
    text = KERNEL.format(more="'launch_cooperative_grid': True", **TEMPLATE)
    worker = read_kernel(text, "sm_90", device="nvidia")
    (config,) = worker.describe().plan.configs
    assert (config["num_warps"], config["num_stages"]) == ("8", "2")
    fields = cache_file.read_fields(worker.compile(worker.resolve("*i64, i64, i64")))
    assert fields["cooperative"] == "1"


def test_an_unknown_setting_is_refused(read_kernel):
    with pytest.raises(BuildError, match="new_trick in Inductor's triton_meta"):
        read_kernel(KERNEL.format(more="'new_trick': 1", **TEMPLATE))
