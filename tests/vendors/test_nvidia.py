"""Parts of NVIDIA's driver that a plain program on one card does not reach."""

import pytest
from support.running import build, run, write_project
from support.stand_in import SOURCES

pytestmark = [pytest.mark.slow, pytest.mark.triton(3, 4)]

KERNELS = """
import triton
import triton.language as tl

@triton.jit
def mark(seen):
    processor = tl.inline_asm_elementwise("mov.u32 $0, %smid;", "=r", [], tl.int32, False, 1)
    tl.store(seen + processor, 1)

@triton.jit
def large(a, n):
    rows, depth = tl.arange(0, 128), tl.arange(0, 64)
    total = tl.zeros((128, 128), tl.float32)
    for k in tl.range(0, n, 64, num_stages=9):
        left = tl.load(a + k + rows[:, None] * n + depth[None, :])
        total = tl.dot(left, tl.load(a + k * n + depth[:, None] * n + rows[None, :]), total)
    tl.store(a + rows, tl.sum(total, 1))
"""
STEPS = """
#include <k/mark.h>

#include <cstdio>

bool Steps(cudaStream_t stream, int* seen, int steps) {
  infini::jit::Batch batch;
  for (int i = 1; i <= 3 * steps; ++i) {
    if (!k::mark({4096}, batch, seen).ok()) return false;
    if (i % 3 == 0 && !batch.Submit(stream).ok()) return false;
  }
  return true;
}
"""
ON_STAND_IN = """
#include <k/large.h>
int main() {
  alignas(16) static int seen[4];
  const bool is_ok = Steps(nullptr, seen, 2) && Steps(reinterpret_cast<cudaStream_t>(64), seen, 2);
  auto* halves = reinterpret_cast<infini::rt::Float16*>(seen);
  return is_ok && k::large({1}, nullptr, halves, 64).ok() ? 0 : 1;
}
"""
ON_CARD = """
#define CALL(name, ...) if (INFINI_RT_LAZY_DRIVER(name)(__VA_ARGS__)) return 1
int main() {
  int* seen = nullptr;
  int host[256] = {};
  cudaMalloc(&seen, sizeof(host));
  cudaMemset(seen, 0, sizeof(host));
  cudaDeviceSynchronize();
  CUdevResource all, part;
  CUdevResourceDesc description;
  CUgreenCtx green;
  CUstream stream;
  unsigned groups = 1;
  CALL(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CALL(cuDevSmResourceSplitByCount, &part, &groups, &all, nullptr, 0, 16);
  CALL(cuDevResourceGenerateDesc, &description, &part, 1);
  CALL(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CALL(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
  if (!Steps(stream, seen, 5)) return 2;
  cudaStreamSynchronize(stream);
  cudaMemcpy(host, seen, sizeof(host), cudaMemcpyDeviceToHost);
  int used = 0;
  for (const int each : host) used += each;
  std::printf("%d\\n", used);
}
"""


def program(directory, main, *options):
    cmake = """
        infini_add_jit_launcher(k SOURCE kernels.py KERNEL mark)
        infini_add_jit_launcher(k SOURCE kernels.py KERNEL large)
        add_executable(main main.cc)
        target_link_libraries(main k)
        target_compile_definitions(_infini_build_accelerator PRIVATE ${DEFINITIONS})
    """
    write_project(directory, cmake, {"kernels.py": KERNELS, "main.cc": STEPS + main})
    build(directory, directory / "build", *options)
    return directory / "build/main"


def test_per_thread_streams_green_contexts_and_oversized_memory(cuda_toolkit, tmp_path):
    driver = tmp_path / "libcuda.so.1"
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-DARCHITECTURE=90"]
    flags += ["-DSHARED_BYTES=232448", f"-I{cuda_toolkit.include_directories[0]}"]
    run("c++", *flags, SOURCES / "newest_driver.cc", SOURCES / "idle_driver.cc", "-o", driver)
    options = ["--arch", "sm_90", "-DDEFINITIONS=CUDA_API_PER_THREAD_DEFAULT_STREAM"]
    lines = run(program(tmp_path, ON_STAND_IN, *options), env={"LD_PRELOAD": driver}).out
    kernels = ["kernel, per thread"] * 3
    assert lines.splitlines() == [
        *kernels,
        "graph, per thread",
        *kernels * 2,
        "288 KiB, attribute 18",
    ]


@pytest.mark.gpu
def test_a_batch_keeps_to_the_processors_of_a_green_context(tmp_path):
    assert run(program(tmp_path, ON_CARD, "--device", "nvidia")).out == "16\n"
