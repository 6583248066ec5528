// Helpers that the four programs share: a tensor whose type is chosen at run
// time, and the comparison of a result with a reference.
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

// Returns NaNs to fill an output with. If the kernel does not write an element,
// the NaN remains and the comparison fails.
inline Numbers Unwritten(int size) { return Numbers(size, NAN); }

// An array of numbers in the device's memory.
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

  // The Pointer includes the size in bytes. Autotuning needs the size of each
  // buffer that a kernel names in reset_to_zero or restore_value.
  infini::jit::Pointer pointer() const { return {data_, dtype_, bytes_}; }

  // Sets the tensor to its initial values again.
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

  // Copies the values to the host. The reference loops read their inputs with
  // this function, so they use the same rounded values as the kernels.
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
        throw std::invalid_argument("Tensor does not support this data type");
    }
  }

  DType dtype_;
  size_t size_;
  Numbers first_;
  size_t bytes_ = 0;
  void* data_ = nullptr;
};

// Prints a line for each comparison, and remembers whether all of them passed.
class Report {
 public:
  // `precision` is the least precise type that the computation used. The
  // printed error is the largest difference divided by the largest expected
  // magnitude.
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

  // The tolerance of each 16-bit type is two units in the last place (ULP).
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
