// The implementation of the operators. One template covers every device.
#ifndef OPERATORS_SRC_DEVICE_OPERATORS_H_
#define OPERATORS_SRC_DEVICE_OPERATORS_H_

#include <cpu_kernels/add.h>
#include <operators/operators.h>

#include <string>
#include <vector>

#include "caster.h"

#if defined(WITH_HYGON)
#include <hygon_kernels/add.h>
namespace device_kernels = hygon_kernels;
#elif defined(WITH_NVIDIA)
#include <nvidia_kernels/add.h>
namespace device_kernels = nvidia_kernels;
#else
namespace device_kernels = cpu_kernels;
#endif

namespace operators {

template <Device::Type kDev>
class DeviceOperators {
 public:
  static std::string Fill(const Vector& out, float value) {
    switch (out.type) {
      case DataType::kFloat16:
        return FillAs<DataType::kFloat16>(out, value);
      case DataType::kBFloat16:
        return FillAs<DataType::kBFloat16>(out, value);
      case DataType::kFloat32:
        return FillAs<DataType::kFloat32>(out, value);
      default:
        return "Fill accepts only vectors of 16-bit or 32-bit floats.";
    }
  }

  static std::string Add(const Vector& x, const Vector& y, const Vector& out,
                         void* stream) {
    if (x.size != out.size || y.size != out.size || x.device != kDev ||
        y.device != kDev) {
      return "Add needs vectors of the same size, on the same device.";
    }
    const infini::jit::Grid grid{(out.size + 1023LL) / 1024};
    // A Pointer carries its element type at run time, so one call to the
    // launcher works for every type.
    const infini::jit::Pointer left{x.data, x.type};
    const infini::jit::Pointer right{y.data, y.type};
    const infini::jit::Pointer sum{out.data, out.type};
    if constexpr (kDev == Device::Type::kCpu) {
      return cpu_kernels::add(grid, stream, left, right, sum, out.size)
          .message();
    } else {
      return device_kernels::add(grid, stream, left, right, sum, out.size)
          .message();
    }
  }

 private:
  template <DataType kType>
  static std::string FillAs(const Vector& out, float value) {
    using Runtime = infini::rt::runtime::Runtime<kDev>;
    using T = infini::rt::TypeMapType<kDev, kType>;
    const std::vector<T> host(out.size, Caster<kDev>::template Cast<T>(value));
    const auto error =
        Runtime::Memcpy(out.data, host.data(), host.size() * sizeof(T),
                        Runtime::kMemcpyHostToDevice);
    return error == Runtime::kSuccess ? ""
                                      : "Fill: error " + std::to_string(error);
  }
};

}  // namespace operators

#endif  // OPERATORS_SRC_DEVICE_OPERATORS_H_
