// Calls NVIDIA's driver without linking it, so that a program builds and starts
// on a machine that has the toolkit but no driver.
#ifndef INFINI_RT_SUPPORT_LAZY_DRIVER_H_
#define INFINI_RT_SUPPORT_LAZY_DRIVER_H_

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>

#pragma GCC visibility push(hidden)
namespace infini::rt::support {

template <typename Signature>
class LazyDriverFunction;

template <typename... Parameters>
class LazyDriverFunction<CUresult(Parameters...)> {
 public:
  explicit constexpr LazyDriverFunction(const char* name) noexcept
      : name_(name) {}

  CUresult operator()(Parameters... arguments) {
    void* address = address_.load(std::memory_order_acquire);
    if (address == nullptr) {
      void* driver = dlopen("libcuda.so.1", RTLD_NOW);
      if (driver == nullptr) return CUDA_ERROR_NOT_INITIALIZED;
      address = dlsym(driver, name_);
      if (address == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
      address_.store(address, std::memory_order_release);
    }
    return reinterpret_cast<CUresult (*)(Parameters...)>(address)(arguments...);
  }

 private:
  const char* name_;
  std::atomic<void*> address_{nullptr};
};

}  // namespace infini::rt::support
#pragma GCC visibility pop

// Two macros are needed, because cuda.h renames some functions with macros, for
// example by adding _v2.
#define INFINI_RT_LAZY_DRIVER(name) INFINI_RT_LAZY_DRIVER_RENAMED(name)
#define INFINI_RT_LAZY_DRIVER_RENAMED(name)                              \
  []() -> auto& {                                                        \
    static ::infini::rt::support::LazyDriverFunction<decltype(name)> fn( \
        #name);                                                          \
    return fn;                                                           \
  }()

#endif  // INFINI_RT_SUPPORT_LAZY_DRIVER_H_
