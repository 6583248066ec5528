// The implementation of Driver<kCpu>. It has a separate name, because an
// installed InfiniRT may define Driver<kCpu> itself.
#ifndef INFINI_RT_SUPPORT_CPU_DRIVER_H_
#define INFINI_RT_SUPPORT_CPU_DRIVER_H_

#include <dlfcn.h>
#include <infini/rt/support/common.h>
#include <infini/rt/support/cpu_kernel.h>
#include <infini/rt/support/cpu_module.h>
#include <infini/rt/support/cpu_pool.h>
#include <infini/rt/support/cpu_stream.h>
#include <infini/rt/support/version.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

namespace infini::rt::support {
inline namespace INFINI_RT_SUPPORT_VERSION {

// InfiniRT's CPU stream is not a CpuStream. It runs work synchronously, so our
// null stream can replace it.
inline CpuStream* OwnStream(void* stream) {
  return kOwnsCpuStreams ? static_cast<CpuStream*>(stream) : nullptr;
}

// A module is a shared object. A program instance is one function call, so it
// has no threads and no shared memory. A launch accepts those sizes, but does
// not use them.
struct CpuDriver {
  using Result = CpuError;
  using Module = CpuModule*;
  using Function = const CpuKernel*;
  using Stream = CpuStream*;

  enum FuncAttribute : std::uint8_t {
    kFuncAttributeSharedSizeBytes,
    kFuncAttributeMaxDynamicSharedSizeBytes,
  };
  enum FuncCache : std::uint8_t { kFuncCachePreferShared };

  static constexpr Result kSuccess = kCpuSuccess;

  static Result ModuleLoadData(Module* module, const void* image) {
    if (module == nullptr || image == nullptr) return kInvalid;
    return LoadCpuModule(module, static_cast<const char*>(image));
  }

  static Result ModuleGetFunction(Function* function, Module module,
                                  const char* name) {
    if (function == nullptr || name == nullptr) return kInvalid;
    if (module == nullptr) return kCpuErrorInvalidHandle;
    return Allocating([&] {
      const auto symbol = std::string(kCpuKernelPrefix) + name;
      const auto* found = static_cast<Function>(dlsym(module, symbol.c_str()));
      if (found == nullptr) return kCpuErrorNotFound;
      if (found->version != kCpuKernelVersion) {
        return kCpuErrorInvalidImage;
      }
      *function = found;
      return kSuccess;
    });
  }

  static Result ModuleUnload(Module module) {
    const bool closed = module != nullptr && dlclose(module) == 0;
    return closed ? kSuccess : kCpuErrorInvalidHandle;
  }

  static Result FuncGetAttribute(int* value, FuncAttribute attribute,
                                 Function function) {
    if (value == nullptr) return kInvalid;
    *value = attribute == kFuncAttributeSharedSizeBytes ? 0 : INT32_MAX;
    return Check(function);
  }

  static Result FuncSetAttribute(Function function, FuncAttribute attribute,
                                 int value) {
    if (attribute == kFuncAttributeSharedSizeBytes || value < 0) {
      return kInvalid;
    }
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
    if (function == nullptr) return kCpuErrorInvalidHandle;
    if (grid_x == 0 || grid_y == 0 || grid_z == 0 || block_x == 0 ||
        block_y == 0 || block_z == 0 || extra != nullptr ||
        (arguments == nullptr && function->argument_count != 0)) {
      return kInvalid;
    }
    const std::uint32_t grid[] = {grid_x, grid_y, grid_z};
    if (!IsCapturing(OwnStream(stream))) {
      return CpuPool::Run(*function, arguments, grid);
    }
    return Allocating([&] {
      // The graph outlives the caller's arguments.
      PlainVector<std::uint64_t> values(function->argument_count);
      PlainVector<void*> copies(function->argument_count);
      for (std::size_t i = 0; i < values.size(); ++i) {
        copies[i] =
            std::memcpy(&values[i], arguments[i], function->argument_sizes[i]);
      }
      return Submit(stream, [function, grid, values = std::move(values),
                             copies = std::move(copies)] {
        return CpuPool::Run(*function, copies.data(), grid);
      });
    });
  }

 private:
  static constexpr Result kInvalid = kCpuErrorInvalidValue;

  static Result Check(Function function) {
    return function != nullptr ? kSuccess : kCpuErrorInvalidHandle;
  }
};

}  // namespace INFINI_RT_SUPPORT_VERSION
}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_CPU_DRIVER_H_
