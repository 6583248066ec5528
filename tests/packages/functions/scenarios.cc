#include <fixed/projected.h>
#include <fixed/shifted.h>
#include <ops/chain.h>
#include <ops/counted.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "../support.h"

using infini::jit::Batch;
using infini::jit::Status;
using infini::jit::Tensor;
using infini::jit::Workspace;

namespace {

std::atomic<int> allocations = 0;

struct Own {
  float* values;
  std::array<std::int64_t, 2> sizes;
};

std::vector<float> Download(const Tensor& tensor, size_t count) {
  std::vector<float> values(count);
  MUST(Runtime::DeviceSynchronize());
  MUST(Runtime::Memcpy(values.data(), tensor.data(), count * 4,
                       Runtime::kMemcpyDeviceToHost));
  return values;
}

void Upload(const std::vector<float>& values, const Tensor& tensor) {
  MUST(Runtime::Memcpy(tensor.data(), values.data(), values.size() * 4,
                       Runtime::kMemcpyHostToDevice));
}

std::vector<float> Positives(const Tensor& x) {
  auto values = Download(x, x.size(0) * x.size(1));
  values.erase(std::remove_if(values.begin(), values.end(),
                              [](float value) { return value <= 0; }),
               values.end());
  return values;
}

}  // namespace

void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
__attribute__((noinline)) void operator delete(void* memory) noexcept {
  std::free(memory);
}
__attribute__((noinline)) void operator delete(void* memory, size_t) noexcept {
  std::free(memory);
}

template <>
struct infini::jit::TensorTraits<Own> {
  static Tensor ToTensor(const Own& own) { return {own.values, own.sizes}; }
};

Status fixed::projected_mm(void*, const Tensor& a, const Tensor& b,
                           const Tensor& result) {
  if (a.size(0) == 3) return {infini::jit::StatusCode::kUnsupported, "no."};
  const auto left = Download(a, a.size(0) * 2);
  const auto right = Download(b, b.size(1) * 2);
  std::vector<float> out;
  for (int m = 0; m < result.size(0); ++m) {
    for (int n = 0; n < result.size(1); ++n) {
      out.push_back(
          (left[2 * m] * right[n * b.stride(1)]) +
          (left[(2 * m) + 1] * right[(n * b.stride(1)) + b.stride(0)]));
    }
  }
  Upload(out, result);
  return {};
}

Status fixed::projected_positives_sizes(void*, const Tensor& x,
                                        std::int64_t* count) {
  *count = static_cast<std::int64_t>(Positives(x).size());
  return {};
}

Status fixed::projected_positives(void*, const Tensor& x,
                                  const Tensor& result) {
  Upload(Positives(x), result);
  return {};
}

SCENARIO(externals) {
  const Buffer<float> x({1, 2, 3, -4, 0, 0});
  const Buffer<float> weight({1, 0, 1, 1});
  const Buffer<float> y(6, 0);
  const Buffer<float> total(1, 0);
  Workspace workspace;
  const auto call = [&](int rows, auto&& queue) {
    Show(fixed::projected(queue, workspace, {x.get(), {rows, 2}},
                          {weight.get(), {2, 2}}, {y.get(), {rows, 2}},
                          {total.get(), {}}));
  };
  for (const int rows : {1, 2}) {
    call(rows, nullptr);
    Print(y.Read()[1], y.Read()[3], total.Read()[0]);
  }
  call(3, nullptr);
  call(2, Batch());
}

// Each call computes 8 * x + 7.
SCENARIO(queues) {
  const Buffer<float> x(Counting(4000));
  const Buffer<float> out(4000, 0);
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  Workspace workspace;
  const auto call = [&](auto&& queue, int rows) {
    Show(ops::chain(queue, workspace, Own{x.get(), {rows, 4}}, std::nullopt,
                    {out.get(), {rows, 4}}, std::nullopt));
  };
  const auto clear = [&] { Upload(std::vector<float>(4000), {out.get(), {}}); };

  Batch batch;
  call(batch, 2);
  call(batch, 5);
  // This call outgrows the memory that the waiting launches use.
  call(stream, 100);
  MUST(Runtime::DeviceSynchronize());
  clear();
  const size_t waiting = batch.size();
  Show(batch.Submit(stream));
  Print(waiting, out.Read()[7], out.Read()[8]);

  Runtime::Graph graph = nullptr;
  Runtime::GraphExec executable = nullptr;
  Show(ops::chain_prepare(workspace, Own{x.get(), {300, 4}}, std::nullopt,
                          {out.get(), {300, 4}}, std::nullopt));
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  call(stream, 300);
  Show(ops::counted(stream, workspace, {reinterpret_cast<int*>(x.get()), {1}},
                    {out.get(), {1}}));
  MUST(Runtime::StreamEndCapture(stream, &graph));
  MUST(Runtime::GraphInstantiate(&executable, graph));
  call(stream, 1000);
  MUST(Runtime::DeviceSynchronize());
  clear();
  MUST(Runtime::GraphLaunch(executable, stream));
  Print(out.Read()[1199], out.Read()[1200]);
  MUST(Runtime::GraphExecDestroy(executable));
  MUST(Runtime::GraphDestroy(graph));
}

SCENARIO(memory) {
  const Buffer<float> x(Counting(1024));
  const Buffer<float> out(1024, 0);
  const Tensor in{x.get(), {256, 4}};
  const auto info = ops::chain_results(in, std::nullopt);
  Print(info.out.bytes, info.new_state.is_none, *info.workspace_bytes);
  const Buffer<char> buffer(*info.workspace_bytes, 0);
  const auto call = [&](Workspace& workspace) {
    Show(ops::chain(nullptr, workspace, in, {}, {out.get(), in.shape()}, {}));
  };
  Workspace small(buffer.get(), *info.workspace_bytes - 1);
  call(small);
  Workspace exact(buffer.get(), *info.workspace_bytes);
  Workspace own;
  call(exact);
  call(own);
  const int before = allocations;
  call(own);
  const int made = allocations - before;
  Print(own.size(), made, out.Read()[1023]);
}

SCENARIO(mistakes) {
  const Buffer<float> x(2000, 1);
  const Buffer<float> out(2000, 0);
  Workspace workspace;
  const auto call = [&](const Tensor& in, const Tensor& result) {
    Show(fixed::shifted(nullptr, workspace, in, 0.5, result));
  };
  const Tensor good{x.get(), {4}};
  const Tensor result{out.get(), {4}};
  call({reinterpret_cast<int*>(x.get()), {4}}, result);
  call({x.get(), {2, 2}}, result);
  call(std::nullopt, result);
  call({x.get(), {4}, {2}}, result);
  call({x.get(), {-4}}, result);
  call({static_cast<float*>(nullptr), {4}}, result);
  call({infini::jit::Pointer(x.get(), good.dtype(), 8), {4}}, result);
  call({x.get(), {1000}}, {out.get(), {1000}});
  call(good, {out.get(), {5}});
  call(good, {out.get(), {4}, {2}});
  const infini::rt::Device elsewhere(infini::rt::Device::Type::kCambricon);
  const std::vector<size_t> shape{4};
  call(infini::rt::TensorView(x.get(), shape, infini::rt::DataType::kFloat32,
                              elsewhere),
       result);
  const Tensor matrix{x.get(), {2, 2}};
  const Tensor rows{out.get(), {2, 2}};
  Show(
      ops::chain(nullptr, workspace, matrix, good, rows, {out.get() + 8, {2}}));
  Show(ops::chain(nullptr, workspace, matrix, {x.get(), {2}}, rows,
                  {out.get() + 3, {2}}));
  Print(out.Read()[0]);
  call(good, result);
  Print(out.Read()[0]);
}

int main(int count, char** words) { return RunScenario(count, words); }
