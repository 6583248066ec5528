// Runs the gated delta rule in four ways, and prints the errors against its
// recurrence.
#include <ops/gdn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "../support.h"

extern "C" int GdnFromC(void* stream, void* const* data, std::int64_t length);

namespace {

using Floats = std::vector<float>;
using Halves = std::vector<std::uint16_t>;
using infini::jit::Tensor;
using infini::rt::support::BitCast;

constexpr int kHeads = 2;
constexpr int kWidth = 64;
constexpr size_t kState = size_t{kHeads} * kWidth * kWidth;

Halves Narrow(const Floats& values) {
  Halves halves;
  for (const float x : values)
    halves.push_back(BitCast<std::uint32_t>(x) >> 16);
  return halves;
}

Floats Widen(const Halves& halves) {
  Floats values;
  for (const std::uint32_t x : halves)
    values.push_back(BitCast<float>(x << 16));
  return values;
}

Floats Random(size_t size, float low, float high) {
  static std::mt19937 generator;
  Floats values(size);
  for (float& x : values)
    x = std::uniform_real_distribution(low, high)(generator);
  return Widen(Narrow(values));
}

Tensor Bf16(const Buffer<std::uint16_t>& buffer,
            const infini::jit::Shape& shape) {
  return {infini::jit::Pointer(buffer.get(), infini::jit::DType::kBFloat16),
          shape};
}

float Error(const Floats& found, const Floats& expected) {
  float largest = 0;
  float difference = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    largest = std::max(largest, std::abs(expected[i]));
    difference = std::max(difference, std::isfinite(found[i])
                                          ? std::abs(found[i] - expected[i])
                                          : 1e9F);
  }
  return difference / largest;
}

void Check(int length, const std::string& way, Runtime::Stream stream) {
  const size_t rows = static_cast<size_t>(length) * kHeads;
  const Floats q = Random(rows * kWidth, -1, 1);
  const Floats k = Random(rows * kWidth, -0.2F, 0.2F);
  const Floats v = Random(rows * kWidth, -1, 1);
  const Floats g = Random(rows, -0.1F, 0);
  const Floats beta = Random(rows, 0, 1);
  Floats state = Random(kState, -1, 1);
  const Buffer dq(Narrow(q)), dk(Narrow(k)), dv(Narrow(v)), dbeta(Narrow(beta));
  const Buffer dg(g), first(state), last(Floats(kState, 9));
  const Buffer out(Halves(q.size(), 0));

  Floats expected(q.size());
  for (size_t row = 0; row < rows; ++row) {
    for (int j = 0; j < kWidth; ++j) {
      float* column = &state[((row % kHeads) * kWidth * kWidth) + j];
      const size_t at = row * kWidth;
      float error = v[at + j];
      for (size_t i = 0; i < kWidth; ++i) {
        column[i * kWidth] *= std::exp(g[row]);
        error -= k[at + i] * column[i * kWidth];
      }
      for (size_t i = 0; i < kWidth; ++i) {
        column[i * kWidth] += k[at + i] * error * beta[row];
        expected[at + j] += q[at + i] * column[i * kWidth] / 8;
      }
    }
  }

  infini::jit::Workspace workspace;
  const infini::jit::Shape wide{1, length, kHeads, kWidth};
  const infini::jit::Shape flat{1, length, kHeads};
  const infini::jit::Shape square{1, kHeads, kWidth, kWidth};
  const auto with_tensors = [&](auto function) {
    Show(function(Bf16(dq, wide), Bf16(dk, wide), Bf16(dv, wide),
                  Tensor(dg.get(), flat), Bf16(dbeta, flat),
                  Tensor(first.get(), square), Bf16(out, wide),
                  Tensor(last.get(), square)));
  };
  const auto call = [&](auto& queue) {
    with_tensors([&](auto... t) { return ops::gdn(queue, workspace, t...); });
  };
  if (way == "stream") {
    call(stream);
  } else if (way == "batch") {
    infini::jit::Batch batch;
    call(batch);
    Show(batch.Submit(stream));
  } else if (way == "capture") {
    Runtime::Graph graph = nullptr;
    Runtime::GraphExec executable = nullptr;
    with_tensors([&](auto... t) { return ops::gdn_prepare(workspace, t...); });
    MUST(
        Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
    call(stream);
    MUST(Runtime::StreamEndCapture(stream, &graph));
    MUST(Runtime::GraphInstantiate(&executable, graph));
    MUST(last.Read()[0] != 9);
    MUST(Runtime::GraphLaunch(executable, stream));
  } else {
    void* const data[] = {dq.get(),    dk.get(),    dv.get(),  dg.get(),
                          dbeta.get(), first.get(), out.get(), last.get()};
    MUST(GdnFromC(stream, data, length));
  }
  Print(Error(Widen(out.Read()), expected), Error(last.Read(), state));
}

}  // namespace

int main() {
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  // A batch or a capture cannot tune, so the stream is first.
  for (const char* way : {"stream", "batch", "capture", "c"}) {
    for (const int length : {1, 37, 64, 203}) Check(length, way, stream);
  }
}
