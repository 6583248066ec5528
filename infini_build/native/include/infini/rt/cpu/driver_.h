#ifndef INFINI_RT_CPU_DRIVER_H_
#define INFINI_RT_CPU_DRIVER_H_

#include <dlfcn.h>
#include <infini/rt/cpu/device_.h>
#include <infini/rt/support/cpu_kernel.h>
#include <infini/rt/support/cpu_module.h>
#include <infini/rt/support/cpu_pool.h>
#include <infini/rt/support/cpu_stream.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace infini::rt::driver {

template <Device::Type kDev>
struct Driver;

// A module is a shared object. A program is one call, so it has no threads and
// no shared memory: a launch accepts those sizes and has no use for them.
template <>
struct Driver<Device::Type::kCpu> {
  using Result = support::CpuError;
  using Module = support::CpuModule*;
  using Function = const support::CpuKernel*;
  using Stream = support::CpuStream*;

  enum FuncAttribute : std::uint8_t {
    kFuncAttributeSharedSizeBytes,
    kFuncAttributeMaxDynamicSharedSizeBytes,
  };
  enum FuncCache : std::uint8_t { kFuncCachePreferShared };

  static constexpr Device::Type kDeviceType = Device::Type::kCpu;
  static constexpr Result kSuccess = support::kCpuSuccess;

  static Result ModuleLoadData(Module* module, const void* image) {
    if (module == nullptr || image == nullptr) return kInvalid;
    return support::LoadCpuModule(module, static_cast<const char*>(image));
  }

  static Result ModuleGetFunction(Function* function, Module module,
                                  const char* name) {
    if (function == nullptr || name == nullptr) return kInvalid;
    if (module == nullptr) return support::kCpuErrorInvalidHandle;
    return support::Allocating([&] {
      const auto symbol = std::string(support::kCpuKernelPrefix) + name;
      const auto* found = static_cast<Function>(dlsym(module, symbol.c_str()));
      if (found == nullptr) return support::kCpuErrorNotFound;
      if (found->version != support::kCpuKernelVersion) {
        return support::kCpuErrorInvalidImage;
      }
      *function = found;
      return kSuccess;
    });
  }

  static Result ModuleUnload(Module module) {
    const bool closed = module != nullptr && dlclose(module) == 0;
    return closed ? kSuccess : support::kCpuErrorInvalidHandle;
  }

  static Result FuncGetAttribute(int* value, FuncAttribute attribute,
                                 Function function) {
    if (value == nullptr) return kInvalid;
    *value = attribute == kFuncAttributeSharedSizeBytes ? 0 : INT32_MAX;
    return Check(function);
  }

  static Result FuncSetAttribute(Function function, FuncAttribute attribute,
                                 int value) {
    if (attribute == kFuncAttributeSharedSizeBytes || value < 0)
      return kInvalid;
    return Check(function);
  }

  static Result FuncSetCacheConfig(Function function, FuncCache /*config*/) {
    return Check(function);
  }

  static Result LaunchKernel(Function function, unsigned grid_x,
                             unsigned grid_y, unsigned grid_z, unsigned block_x,
                             unsigned block_y, unsigned block_z,
                             unsigned /*shared_bytes*/, Stream stream,
                             void** arguments, void** extra) {
    if (function == nullptr) return support::kCpuErrorInvalidHandle;
    if (grid_x == 0 || grid_y == 0 || grid_z == 0 || block_x == 0 ||
        block_y == 0 || block_z == 0 || extra != nullptr ||
        (arguments == nullptr && function->argument_count != 0)) {
      return kInvalid;
    }
    const std::uint32_t grid[] = {grid_x, grid_y, grid_z};
    if (!support::IsCapturing(stream)) {
      return support::CpuPool::Run(*function, arguments, grid);
    }
    return support::Allocating([&] {
      // The graph outlives the caller's arguments.
      std::vector<std::uint64_t> values(function->argument_count);
      std::vector<void*> copies(function->argument_count);
      for (std::size_t i = 0; i < values.size(); ++i) {
        copies[i] =
            std::memcpy(&values[i], arguments[i], function->argument_sizes[i]);
      }
      return support::Submit(
          stream, [function, grid, values = std::move(values),
                   copies = std::move(copies)] {
            return support::CpuPool::Run(*function, copies.data(), grid);
          });
    });
  }

 private:
  static constexpr Result kInvalid = support::kCpuErrorInvalidValue;

  static Result Check(Function function) {
    return function != nullptr ? kSuccess : support::kCpuErrorInvalidHandle;
  }
};

}  // namespace infini::rt::driver

#endif  // INFINI_RT_CPU_DRIVER_H_
