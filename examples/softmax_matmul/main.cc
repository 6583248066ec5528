// Computes softmax(A x B) in three precisions, and compares the results of both
// kernels with plain loops in double precision. The kernels are launched
// directly, and also from a graph. A graph is a list of launches that is
// captured once and can be replayed many times.
#include <kernels/matmul.h>
#include <kernels/softmax.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Numbers = std::vector<double>;

void Check(Runtime::Error error) {
  if (error != Runtime::kSuccess) {
    throw std::runtime_error("runtime error " + std::to_string(error));
  }
}

void Check(const infini::jit::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

// An array of T in the device's memory.
template <typename T>
class Buffer {
 public:
  explicit Buffer(int size) : host_(size) {
    Check(Runtime::Malloc(&device_, size * sizeof(T)));
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { static_cast<void>(Runtime::Free(device_)); }

  T* get() const { return device_; }

  void Randomize(std::mt19937& random) {
    std::uniform_real_distribution<float> draw(-1, 1);
    for (T& item : host_) {
      if constexpr (std::is_same_v<T, float>) {
        item = draw(random);
      } else {
        item = T::FromFloat(draw(random));
      }
    }
    Check(Runtime::Memcpy(device_, host_.data(), host_.size() * sizeof(T),
                          Runtime::kMemcpyHostToDevice));
  }

  Numbers Read() {
    Check(Runtime::Memcpy(host_.data(), device_, host_.size() * sizeof(T),
                          Runtime::kMemcpyDeviceToHost));
    Numbers numbers;
    for (const T& item : host_) {
      if constexpr (std::is_same_v<T, float>) {
        numbers.push_back(item);
      } else {
        numbers.push_back(item.ToFloat());
      }
    }
    return numbers;
  }

 private:
  std::vector<T> host_;
  T* device_ = nullptr;
};

Numbers Multiply(const Numbers& a, const Numbers& b, size_t n, size_t k) {
  Numbers c(a.size() / k * n);
  for (size_t i = 0; i < c.size(); ++i) {
    for (size_t j = 0; j < k; ++j) {
      c[i] += a[(i / n * k) + j] * b[(j * n) + (i % n)];
    }
  }
  return c;
}

Numbers Softmax(Numbers x, size_t columns) {
  for (size_t start = 0; start < x.size(); start += columns) {
    double sum = 0;
    for (size_t i = start; i < start + columns; ++i) {
      sum += x[i] = std::exp(x[i]);
    }
    for (size_t i = start; i < start + columns; ++i) x[i] /= sum;
  }
  return x;
}

// Returns the largest difference divided by the largest expected magnitude.
double Error(const Numbers& actual, const Numbers& expected) {
  double difference = 0;
  double scale = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::isnan(actual[i])) return INFINITY;
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
    scale = std::max(scale, std::abs(expected[i]));
  }
  return difference / scale;
}

template <typename T>
bool RunAndCheck(const char* type, double tolerance, int m, int n, int k) {
  Buffer<T> a(m * k);
  Buffer<T> b(k * n);
  Buffer<T> scores(m * n);
  Buffer<T> weights(m * n);
  Runtime::Stream stream = nullptr;
  Check(Runtime::StreamCreate(&stream));

  const auto launch = [&] {
    // A grid can be a function. The launcher calls the function with `meta`,
    // which holds the kernel's constants, such as TILE from CMakeLists.txt.
    const auto tiles = [&](const auto& meta) {
      return infini::jit::Grid{(m + meta.TILE - 1) / meta.TILE,
                               (n + meta.TILE - 1) / meta.TILE};
    };
    Check(kernels::matmul(tiles, stream, a.get(), b.get(), scores.get(), m, n,
                          k));

    // To pass the arguments by name, fill in the generated struct
    // `<name>_args`.
    kernels::softmax_args args;
    args.x = scores.get();
    args.out = weights.get();
    args.columns = n;
    args.BLOCK = 256;
    Check(kernels::softmax({m}, stream, args));
  };

  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  Check(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  launch();
  Check(Runtime::StreamEndCapture(stream, &graph));
  Check(Runtime::GraphInstantiate(&exec, graph));

  std::mt19937 random(m);
  bool right = true;
  for (const bool replay : {false, true, true}) {
    for (auto* buffer : {&a, &b, &scores, &weights}) buffer->Randomize(random);
    if (replay) {
      Check(Runtime::GraphLaunch(exec, stream));
    } else {
      launch();
    }
    Check(Runtime::StreamSynchronize(stream));
    const double product =
        Error(scores.Read(), Multiply(a.Read(), b.Read(), n, k));
    const double softmax = Error(weights.Read(), Softmax(scores.Read(), n));
    const bool close = product <= tolerance && softmax <= tolerance;
    std::cout << type << ' ' << m << 'x' << n << 'x' << k
              << (replay ? " replayed" : " direct") << ": matmul error "
              << product << ", softmax error " << softmax
              << (close ? ", ok\n" : ", WRONG\n");
    right &= close;
  }
  Check(Runtime::GraphExecDestroy(exec));
  Check(Runtime::GraphDestroy(graph));
  Check(Runtime::StreamDestroy(stream));
  return right;
}

// The first sizes are all multiples of 16, so they match the signatures in
// CMakeLists.txt. The second sizes are not multiples of 16, so they need other
// variants of the kernels.
template <typename T>
bool RunSizes(const char* type, double tolerance) {
  const bool even = RunAndCheck<T>(type, tolerance, 128, 256, 64);
  return RunAndCheck<T>(type, tolerance, 67, 131, 45) && even;
}

}  // namespace

int main() try {
  // The tolerance of each 16-bit type is one unit in the last place (ULP).
  bool right = RunSizes<float>("fp32", 1e-5);
  right &= RunSizes<infini::rt::Float16>("fp16", 1.0 / 1024);
  right &= RunSizes<infini::rt::BFloat16>("bf16", 1.0 / 128);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
