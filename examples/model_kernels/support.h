// What the programs share: tensors whose type is chosen at run time, and the
// comparison with a reference.
#ifndef MODEL_KERNELS_SUPPORT_H_
#define MODEL_KERNELS_SUPPORT_H_

#include <infini/jit.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace example {

using infini::jit::DType;
using infini::jit::Grid;
using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Numbers = std::vector<double>;

inline void Check(Runtime::Error error) {
  if (error != Runtime::kSuccess) {
    throw std::runtime_error("runtime error " + std::to_string(error));
  }
}

inline void Check(const infini::jit::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

inline std::int64_t CeilDiv(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

inline double Silu(double x) { return x / (1 + std::exp(-x)); }

inline Numbers Random(int size, double low = -1, double high = 1) {
  static std::mt19937
      engine;  // NOLINT(*-seed): every run checks the same data.
  std::uniform_real_distribution<double> draw(low, high);
  Numbers numbers(size);
  for (double& number : numbers) number = draw(engine);
  return numbers;
}

// A place where a kernel has yet to write. One that it misses will not match.
inline Numbers Unwritten(int size) { return Numbers(size, NAN); }

// Numbers on the device.
class Tensor {
 public:
  Tensor(DType dtype, const Numbers& numbers)
      : dtype_(dtype), size_(numbers.size()), first_(numbers) {
    WithItems([&](auto items) { bytes_ = size_ * sizeof(items[0]); });
    Check(Runtime::Malloc(&data_, bytes_));
    Reset();
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;
  ~Tensor() { static_cast<void>(Runtime::Free(data_)); }

  DType dtype() const { return dtype_; }

  // With its size, which tuning needs in order to reset or restore it.
  infini::jit::Pointer pointer() const { return {data_, dtype_, bytes_}; }

  // Gives it its first numbers again.
  void Reset() const {
    WithItems([&](auto items) {
      using T = typename decltype(items)::value_type;
      for (size_t i = 0; i < size_; ++i) {
        if constexpr (std::is_arithmetic_v<T>) {
          items[i] = static_cast<T>(first_[i]);
        } else {
          items[i] = T::FromFloat(static_cast<float>(first_[i]));
        }
      }
      Check(Runtime::Memcpy(data_, items.data(), bytes_,
                            Runtime::kMemcpyHostToDevice));
    });
  }

  // References start from this, so they see the inputs as they were rounded.
  Numbers Read() const {
    Numbers numbers;
    Check(Runtime::DeviceSynchronize());
    WithItems([&](auto items) {
      Check(Runtime::Memcpy(items.data(), data_, bytes_,
                            Runtime::kMemcpyDeviceToHost));
      for (auto item : items) {
        if constexpr (std::is_arithmetic_v<decltype(item)>) {
          numbers.push_back(item);
        } else {
          numbers.push_back(item.ToFloat());
        }
      }
    });
    return numbers;
  }

 private:
  template <typename Action>
  void WithItems(Action action) const {
    switch (dtype_) {
      case DType::kInt32:
        return action(std::vector<std::int32_t>(size_));
      case DType::kFloat16:
        return action(std::vector<infini::rt::Float16>(size_));
      case DType::kBFloat16:
        return action(std::vector<infini::rt::BFloat16>(size_));
      case DType::kFloat32:
        return action(std::vector<float>(size_));
      default:
        throw std::invalid_argument("a Tensor cannot hold this type");
    }
  }

  DType dtype_;
  size_t size_;
  Numbers first_;
  size_t bytes_ = 0;
  void* data_ = nullptr;
};

// Prints a line for each comparison, and remembers whether all were close.
class Report {
 public:
  // `precision` is the narrowest type that the result was computed through.
  // The error is a fraction of the largest expected number.
  void Compare(const std::string& what, DType precision, const Tensor& tensor,
               const Numbers& expected) {
    const Numbers actual = tensor.Read();
    double difference = 0;
    double scale = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
      const double apart = std::abs(actual.at(i) - expected[i]);
      difference = std::isnan(apart) ? HUGE_VAL : std::max(difference, apart);
      scale = std::max(scale, std::abs(expected[i]));
    }
    const auto [type, tolerance] = Describe(precision);
    const bool close = difference <= tolerance * scale;
    std::cout << type << ' ' << what << ": error " << difference / scale
              << (close ? ", ok\n" : ", WRONG\n");
    right_ &= close;
  }

  int exit_status() const { return right_ ? EXIT_SUCCESS : EXIT_FAILURE; }

 private:
  struct Precision {
    const char* name;
    double tolerance;
  };

  // A half type's tolerance is two units in its last place.
  static Precision Describe(DType dtype) {
    if (dtype == DType::kInt32) return {"i32", 0};
    if (dtype == DType::kFloat16) return {"fp16", 1.0 / 512};
    if (dtype == DType::kBFloat16) return {"bf16", 1.0 / 64};
    return {"fp32", 1e-5};
  }

  bool right_ = true;
};

template <typename Cases>
int Main(Cases cases) try {
  Report report;
  cases(report);
  return report.exit_status();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

}  // namespace example

#endif  // MODEL_KERNELS_SUPPORT_H_
