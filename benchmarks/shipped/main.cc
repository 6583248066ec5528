// Times the same calls with and without NO_JIT, at lengths up to the first
// argument. Each line of the output has a name and a number of nanoseconds.
#include <jit/attention.h>
#include <jit/decode_attention.h>
#include <jit/matmul.h>
#include <shipped/attention.h>
#include <shipped/decode_attention.h>
#include <shipped/matmul.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Half = infini::rt::Float16;

void Must(bool is_ok, const char* message) {
  if (is_ok) return;
  std::fprintf(stderr, "%s\n", message);
  std::exit(1);
}

void Must(Runtime::Error error) {
  Must(error == Runtime::kSuccess, Runtime::GetErrorString(error));
}

template <typename T>
T* Zeros(std::size_t count) {
  T* data = nullptr;
  Must(Runtime::Malloc(&data, count * sizeof(T)));
  Must(Runtime::Memset(data, 0, count * sizeof(T)));
  return data;
}

// `call` gets true for the shipped function. The first round compiles.
template <typename Call>
void Compare(const char* work, int length, const Call& call) {
  constexpr int kCalls = 5;
  for (int round = 0; round < 8; ++round) {
    for (const bool is_shipped : {false, true}) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < kCalls; ++i) {
        const infini::jit::Status status = call(is_shipped);
        Must(status.ok(), status.message().c_str());
      }
      Must(Runtime::DeviceSynchronize());
      const std::chrono::duration<double, std::nano> time =
          std::chrono::steady_clock::now() - start;
      if (round == 0) continue;
      std::printf("%s:%d:%s %f\n", work, length, is_shipped ? "shipped" : "jit",
                  time.count() / kCalls);
    }
  }
}

}  // namespace

int main(int /*count*/, char** words) {
  constexpr int kHeads = 16;
  const int most = std::atoi(words[1]);
  const std::size_t count = std::size_t{4096} * most;
  Half* in = Zeros<Half>(count);
  Half* out = Zeros<Half>(count);
  auto* floats = Zeros<float>(count);
  auto* sums = Zeros<float>(count);
  infini::jit::Workspace workspace;
  const auto product = [&](int m, int n, int k) {
    return [=](bool is_shipped) {
      const infini::jit::Grid grid{(m + 127) / 128, (n + 127) / 128};
      return is_shipped ? shipped::matmul(grid, nullptr, in, in, out, m, n, k,
                                          k, 1, n, 1, n, 1)
                        : jit::matmul(grid, nullptr, in, in, out, m, n, k, k, 1,
                                      n, 1, n, 1);
    };
  };
  for (const int t :
       {1, 37, most / 4, (most / 4) + 1, most - 16, most - 1, most}) {
    Compare("matmul-rows", t, product(t, most, most));
    Compare("matmul-columns", t, product(most, t, most));
    Compare("matmul-depth", t, product(most, most, t));
    Compare("attention", t, [&](bool is_shipped) {
      const infini::jit::Grid grid{(t + 63) / 64, kHeads};
      return is_shipped ? shipped::attention(grid, nullptr, in, in, in, out,
                                             sums, t, t * 64, 64, t)
                        : jit::attention(grid, nullptr, in, in, in, out, sums,
                                         t, t * 64, 64, t);
    });
    Compare("operator", t, [&](bool is_shipped) {
      const infini::jit::Tensor q(floats, {4, kHeads, 32});
      const infini::jit::Tensor cache(floats, {4, kHeads, t, 32});
      const infini::jit::Tensor result(sums, q.shape());
      return is_shipped ? shipped::decode_attention(nullptr, workspace, q,
                                                    cache, cache, result)
                        : jit::decode_attention(nullptr, workspace, q, cache,
                                                cache, result);
    });
  }
}
