// Times two operators. Each line of the output has a name and a number.
#include <ops/attend.h>
#include <ops/decode_attention.h>
#include <ops/gdn.h>
#include <ops/join.h>
#include <ops/normalize.h>
#include <ops/overlapped_gdn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Clock = std::chrono::steady_clock;
using Half = infini::rt::BFloat16;
using infini::jit::Tensor;

thread_local int allocations = 0;

void Must(const infini::jit::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

void Must(Runtime::Error error) {
  if (error != Runtime::kSuccess) std::exit(2);
}

template <typename T>
T* Filled(std::size_t count, T value) {
  const std::vector<T> values(count, value);
  T* data = nullptr;
  Must(Runtime::Malloc(&data, count * sizeof(T)));
  Must(Runtime::Memcpy(data, values.data(), count * sizeof(T),
                       Runtime::kMemcpyHostToDevice));
  return data;
}

double Since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

void Gdn(Runtime::Stream stream, int length) {
  const std::size_t rows = std::size_t{16} * length;
  const auto wide = [&] {
    return Tensor(Filled(rows * 128, Half::FromFloat(0.05F)),
                  {1, length, 16, 128});
  };
  const Tensor q = wide();
  const Tensor k = wide();
  const Tensor v = wide();
  const Tensor o = wide();
  const Tensor g(Filled<float>(rows, -0.05F), {1, length, 16});
  const Tensor beta(Filled(rows, Half::FromFloat(0.5F)), {1, length, 16});
  const Tensor state(Filled<float>(1 << 18, 0), {1, 16, 128, 128});
  infini::jit::Workspace workspace;
  infini::jit::Batch batch;
  const auto call = [&](bool overlaps, auto& queue) {
    Must(overlaps
             ? ops::overlapped_gdn(queue, workspace, q, k, v, g, beta, o, state)
             : ops::gdn(queue, workspace, q, k, v, g, beta, o, state));
  };
  for (int round = -20; round < 300; ++round) {
    for (const bool overlaps : {false, true}) {
      for (const bool batched : {false, true}) {
        const auto start = Clock::now();
        if (batched) {
          call(overlaps, batch);
          Must(batch.Submit(stream));
        } else {
          call(overlaps, stream);
        }
        Must(Runtime::StreamSynchronize(stream));
        if (round < 0) continue;
        std::printf("%s%s%d %f\n", batched ? "batch" : "stream",
                    overlaps ? "+OVERLAP" : "", length, Since(start));
      }
    }
  }
  std::printf("workspace%d %zu\n", length, workspace.size());
}

void Attention(Runtime::Stream stream) {
  constexpr int kHeads = 4;
  constexpr int kCalls = 50;
  const volatile int given_length = 200;
  const int length = given_length;
  auto* q = Filled<float>(std::size_t{32} * kHeads, 1);
  auto* out = Filled<float>(std::size_t{32} * kHeads, 0);
  auto* k = Filled<float>(std::size_t{32} * kHeads * length, 1);
  auto* normal = Filled<float>(4096, 0);
  float* parts = normal + 1024;
  float* totals = normal + 2048;
  infini::jit::Workspace workspace;
  const auto whole = [&] {
    Must(ops::decode_attention(
        stream, workspace, {q, {1, kHeads, 32}}, {k, {1, kHeads, length, 32}},
        {k, {1, kHeads, length, 32}}, {out, {1, kHeads, 32}}));
  };
  const auto by_hand = [&] {
    const int count = (length + 63) / 64;
    Must(ops::normalize({kHeads}, stream, q, normal, 32));
    Must(ops::attend({kHeads, count}, stream, normal, k, k, parts, totals,
                     length, 0.1767767, 32, 64));
    Must(ops::join({kHeads}, stream, parts, totals, out, count, 32, 4));
  };
  const auto time = [&](const char* name, const auto& call) {
    Must(Runtime::StreamSynchronize(stream));
    const int before = allocations;
    const auto start = Clock::now();
    for (int i = 0; i < kCalls; ++i) call();
    std::printf("%s %f\n%s-allocations %d\n", name, Since(start) / kCalls, name,
                allocations - before);
  };
  whole();
  by_hand();
  for (int round = 0; round < 500; ++round) {
    time("operator", whole);
    time("launches", by_hand);
  }
}

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main() {
  Runtime::Stream stream = nullptr;
  Must(Runtime::StreamCreate(&stream));
  for (const int length : {512, 4096}) Gdn(stream, length);
  Attention(stream);
}
