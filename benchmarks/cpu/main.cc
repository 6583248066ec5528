// Times three kernels on the CPU device. Each kernel alternates with a plain
// loop that must compute the same numbers. Prints one line of JSON for each
// measurement.
#include <kernels/add.h>
#include <kernels/large_matmul.h>
#include <kernels/matmul.h>
#include <kernels/softmax.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "team.h"

namespace {

using Floats = std::vector<float>;
using Samples = std::vector<std::int64_t>;

// interpreter.py uses the same sizes. No size is a multiple of its block size.
constexpr int kLength = 2'000'000;
constexpr int kRows = 1000;
constexpr int kColumns = 1000;
constexpr int kSide = 500;

constexpr int kSamples = 101;

Floats Random(int size) {
  static std::mt19937 engine;
  std::uniform_real_distribution<float> draw(-1, 1);
  Floats numbers(size);
  for (float& number : numbers) number = draw(engine);
  return numbers;
}

template <typename Action>
std::int64_t Time(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  const auto taken = std::chrono::steady_clock::now() - start;
  return std::chrono::nanoseconds(taken).count();
}

void Print(const char* name, const char* who, const Samples& samples) {
  std::cout << R"({"name": ")" << name << R"(", "who": ")" << who
            << R"(", "ns": [)";
  for (size_t i = 0; i < samples.size(); ++i) {
    std::cout << (i == 0 ? "" : ", ") << samples[i];
  }
  std::cout << "]}\n";
}

// `kernel` and `loop` each write `size` numbers to the address passed to them.
template <typename Kernel, typename Loop>
void Measure(const char* name, int size, const Kernel& kernel,
             const Loop& loop) {
  Floats out(size, NAN);
  const auto launch = [&] {
    const infini::jit::Status status = kernel(out.data());
    if (!status.ok()) throw std::runtime_error(status.message());
  };

  Floats expected(size);
  loop(expected.data());
  launch();
  const float largest = *std::max_element(expected.begin(), expected.end());
  for (int i = 0; i < size; ++i) {
    if (!(std::abs(out[i] - expected[i]) <= 1e-5 * largest)) {
      throw std::runtime_error(std::string(name) +
                               ": the kernel and the plain loop disagree");
    }
  }

  // The kernel and the loop use the same buffers, so that the processor's
  // caches and the alignment affect both equally.
  Samples ours;
  Samples plain;
  for (int i = 0; i < kSamples; ++i) {
    ours.push_back(Time(launch));
    plain.push_back(Time([&] { loop(out.data()); }));
  }
  Print(name, "ours", ours);
  Print(name, "loop", plain);
}

void Add(Team& team) {
  const Floats x = Random(kLength);
  const Floats y = Random(kLength);
  const auto grid = [](const auto& meta) {
    return (kLength + meta.BLOCK - 1) / meta.BLOCK;
  };
  const auto kernel = [&](float* out) {
    return kernels::add(grid, nullptr, x.data(), y.data(), out, kLength);
  };
  const auto loop = [&](float* out) {
    team.For(kLength, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) out[i] = x[i] + y[i];
    });
  };
  Measure("add", kLength, kernel, loop);
}

void SoftmaxRow(const float* x, float* out) {
  float highest = -INFINITY;
  for (int i = 0; i < kColumns; ++i) highest = std::max(highest, x[i]);
  float sum = 0;
  for (int i = 0; i < kColumns; ++i) {
    out[i] = std::exp(x[i] - highest);
    sum += out[i];
  }
  for (int i = 0; i < kColumns; ++i) out[i] /= sum;
}

void Softmax(Team& team) {
  const Floats x = Random(kRows * kColumns);
  const auto kernel = [&](float* out) {
    return kernels::softmax({kRows}, nullptr, x.data(), out, kColumns);
  };
  const auto loop = [&](float* out) {
    team.For(kRows, [&](int begin, int end) {
      for (int row = begin; row < end; ++row) {
        SoftmaxRow(&x[row * kColumns], &out[row * kColumns]);
      }
    });
  };
  Measure("softmax", kRows * kColumns, kernel, loop);
}

// The innermost loop runs along rows, so it is contiguous and vectorises.
void MatmulRow(const float* __restrict a, const float* __restrict b,
               float* __restrict c) {
  std::fill_n(c, kSide, 0.0F);
  for (int k = 0; k < kSide; ++k) {
    for (int j = 0; j < kSide; ++j) c[j] += a[k] * b[(k * kSide) + j];
  }
}

void Matmul(Team& team) {
  const Floats a = Random(kSide * kSide);
  const Floats b = Random(kSide * kSide);
  const auto grid = [](const auto& meta) {
    return infini::jit::Grid{(kSide + meta.BLOCK_M - 1) / meta.BLOCK_M,
                             (kSide + meta.BLOCK_N - 1) / meta.BLOCK_N};
  };
  const auto kernel = [&](float* c) {
    return kernels::matmul(grid, nullptr, a.data(), b.data(), c, kSide, kSide,
                           kSide);
  };
  const auto loop = [&](float* c) {
    team.For(kSide, [&](int begin, int end) {
      for (int row = begin; row < end; ++row) {
        MatmulRow(&a[row * kSide], b.data(), &c[row * kSide]);
      }
    });
  };
  Measure("matmul", kSide * kSide, kernel, loop);
}

// with_numpy.py times the same product in NumPy, for comparison. Only the first
// row of the result is checked here.
void LargeMatmul() {
  constexpr int kLarge = 768;
  const Floats a = Random(kLarge * kLarge);
  const Floats b = Random(kLarge * kLarge);
  Floats c(a.size(), NAN);
  const auto launch = [&] {
    const infini::jit::Status status =
        kernels::large_matmul({kLarge / 64, kLarge / 64}, nullptr, a.data(),
                              b.data(), c.data(), kLarge, kLarge, kLarge);
    if (!status.ok()) throw std::runtime_error(status.message());
  };
  launch();
  for (int j = 0; j < kLarge; ++j) {
    double sum = 0;
    for (int k = 0; k < kLarge; ++k) sum += a[k] * b[(k * kLarge) + j];
    if (!(std::abs(sum - c[j]) < 1e-3))
      throw std::runtime_error("the large matmul is wrong");
  }
  Samples samples;
  for (int i = 0; i < kSamples; ++i) samples.push_back(Time(launch));
  Print("large matmul", "ours", samples);
}

}  // namespace

// With any argument, the program times only the large matmul.
int main(int count, char** /*words*/) try {
  if (count > 1) {
    LargeMatmul();
    return EXIT_SUCCESS;
  }
  Team team;
  Add(team);
  Softmax(team);
  Matmul(team);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
