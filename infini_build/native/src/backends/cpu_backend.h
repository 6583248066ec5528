// The CPU device.
#ifndef INFINI_JIT_SRC_BACKENDS_CPU_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_CPU_BACKEND_H_

#include <dlfcn.h>
#include <infini/jit/detail/kernel.h>
#include <infini/rt/support/cpu_driver.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "backends/backend.h"
#include "support/posix.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

using rt::support::CpuDriver;

inline Status CpuFailure(CpuDriver::Result result) {
  switch (result) {
    case rt::support::kCpuErrorAssert:
      return {StatusCode::kDeviceError,
              "an assertion in the kernel failed; its text is on stderr."};
    case rt::support::kCpuErrorOutOfMemory:
      return {StatusCode::kOutOfResources,
              "out of memory for the tensors that the kernel creates. Use "
              "smaller blocks."};
    case rt::support::kCpuErrorInvalidValue:
      return {
          StatusCode::kInvalidArgument,
          "the grid has 2^63 program instances or more. Use a smaller grid."};
    case rt::support::kCpuErrorCaptureInvalidated:
      return {StatusCode::kDeviceError,
              "an earlier call made this stream's graph capture invalid. End "
              "the capture, and begin a new capture."};
    case rt::support::kCpuErrorOperatingSystem:
      return {
          StatusCode::kDeviceError,
          "cannot create the in-memory file from which the kernel is loaded: " +
              ErrorText(errno)};
    default:
      const char* reason = dlerror();
      return {
          StatusCode::kDeviceError,
          std::string("cannot load the kernel: ") +
              (reason != nullptr ? reason : "its code is not a CPU module")};
  }
}

class Cpu final : public Backend {
 public:
  bool CurrentContext(std::uint64_t* context) const override {
    *context = 0;
    return true;
  }

  Status BindContext(std::uint64_t* context) const override {
    *context = 0;
    return {};
  }

  Status Target(std::string* target) const override {
    utsname system{};
    uname(&system);
    *target = system.machine;
    return {};
  }

  Status Load(Loaded* loaded, const std::string& file) const override {
    // If the file's directory does not allow running code, the module is loaded
    // from memory instead.
    auto* module = static_cast<CpuDriver::Module>(
        file.empty() ? nullptr : dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL));
    CpuDriver::Function function = nullptr;
    const Variant& variant = *loaded->variant;
    if (module == nullptr) {
      if (auto result =
              CpuDriver::ModuleLoadData(&module, variant.image.data())) {
        return CpuFailure(result);
      }
    }
    loaded->module = module;
    if (auto result = CpuDriver::ModuleGetFunction(&function, module,
                                                   variant.symbol.c_str())) {
      Status status = CpuFailure(result);
      Unload(*loaded);
      return status;
    }
    loaded->function = const_cast<rt::support::CpuKernel*>(function);
    return {};
  }

  void Unload(const Loaded& loaded) const override {
    CpuDriver::ModuleUnload(static_cast<CpuDriver::Module>(loaded.module));
  }

  Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                void** parameters, std::size_t /*count*/) const override {
    const auto result = CpuDriver::LaunchKernel(
        static_cast<CpuDriver::Function>(loaded.function),
        static_cast<unsigned>(grid.x), static_cast<unsigned>(grid.y),
        static_cast<unsigned>(grid.z), 1, 1, 1, 0,
        rt::support::OwnStream(stream), parameters, nullptr);
    return result == CpuDriver::kSuccess ? Status() : CpuFailure(result);
  }

  Status CheckGrid(const Loaded& /*loaded*/, const Grid& grid) const override {
    std::int64_t programs = 0;
    return __builtin_mul_overflow(grid.x * grid.y, grid.z, &programs)
               ? CpuFailure(rt::support::kCpuErrorInvalidValue)
               : Status();
  }

  bool IsHost() const override { return true; }

  Status Card(std::string* name) const override {
    const File file = File::Open("/proc/cpuinfo", O_RDONLY);
    if (!file.valid() && IsShortage(errno)) {
      return {StatusCode::kDeviceError,
              "cannot read the CPU's name: " + ErrorText(errno) + '.'};
    }
    const std::string text = file.ReadAll();
    const std::size_t colon = text.find(": ", text.find("model name"));
    if (colon == std::string::npos) return Target(name);
    *name = text.substr(colon + 2, text.find('\n', colon) - colon - 2);
    return {};
  }

  Status Processors(std::uint64_t* count) const override {
    *count = static_cast<std::uint64_t>(rt::support::UsefulThreads(
        rt::support::ProcessCores(), rt::support::CpuQuota()));
    return {};
  }

  Status Memory(std::uint64_t* bytes) const override {
    *bytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE) *
                                        sysconf(_SC_PHYS_PAGES));
    return {};
  }

  bool Capturing(void* stream) const override {
    return rt::support::IsCapturing(rt::support::OwnStream(stream));
  }

  void* Allocate(std::size_t bytes, void* /*stream*/) const override {
    return std::malloc(bytes);
  }

  void Free(void* memory, void* /*stream*/) const override {
    std::free(memory);
  }

  Status Copy(void* to, const void* from, std::size_t bytes,
              void* stream) const override {
    const auto result =
        rt::support::Submit(rt::support::OwnStream(stream), [=] {
          if (from != nullptr) {
            std::memcpy(to, from, bytes);
          } else {
            std::memset(to, 0, bytes);
          }
          return CpuDriver::kSuccess;
        });
    return result == CpuDriver::kSuccess ? Status() : CpuFailure(result);
  }

  void* Reserve(std::size_t bytes) const override { return std::malloc(bytes); }

  Release Releaser() const override {
    return [](void* memory) noexcept { std::free(memory); };
  }

  Status Read(void* to, const void* from, std::size_t bytes,
              void* stream) const override {
    return Copy(to, from, bytes, stream);
  }

  Status Time(const std::function<Status()>& launch, void* /*stream*/,
              double* microseconds) const override {
    const auto start = std::chrono::steady_clock::now();
    Status status = launch();
    const auto time = std::chrono::steady_clock::now() - start;
    *microseconds = std::chrono::duration<double, std::micro>(time).count();
    return status;
  }
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_CPU_BACKEND_H_
