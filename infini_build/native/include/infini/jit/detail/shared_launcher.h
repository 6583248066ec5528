// The interface between a launcher's header and a SHARED target. The target
// exports one table for each launcher, and hides all its other symbols.
#ifndef INFINI_JIT_DETAIL_SHARED_LAUNCHER_H_
#define INFINI_JIT_DETAIL_SHARED_LAUNCHER_H_

#include <infini/jit/detail/launcher.h>

#include <cstdint>
#include <string_view>

#define INFINI_JIT_EXPORTED __attribute__((visibility("default")))

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

struct Exports {
  const Failure* (*launch)(const Request& request) noexcept;
  const Failure* (*prepare)(const Request& request, VariantInfo* info) noexcept;
  const Failure* (*grid_callable_threw)() noexcept;
  Value (*intern)(std::string_view text) noexcept;
};

// Has the same members as Launcher.
template <const Exports& kExports>
struct INFINI_JIT_HIDDEN SharedLauncher {
  static const Failure* Launch(const Grid& grid, void* stream,
                               std::uint64_t* key, std::uint64_t* values,
                               void** parameters) noexcept {
    return Launch({key, values, parameters, stream, grid});
  }

  static const Failure* Add(const Grid& grid, BatchState* batch,
                            std::uint64_t* key, std::uint64_t* values,
                            void** parameters) noexcept {
    Request request{key, values, parameters, nullptr, grid};
    request.batch = batch;
    return Launch(request);
  }

  static const Failure* Launch(const Request& request) noexcept {
    return kExports.launch(request);
  }

  static const Failure* Prepare(const Request& request,
                                VariantInfo* info) noexcept {
    return kExports.prepare(request, info);
  }

  static const Failure* GridCallableThrew() noexcept {
    return kExports.grid_callable_threw();
  }
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

// A caller may have no runtime of its own, so it interns its strings in a
// library's runtime.
#define INFINI_JIT_BORROW_STRINGS(exports)                       \
  inline namespace INFINI_JIT_ABI {                              \
  INFINI_JIT_WEAK Value Intern(std::string_view text) noexcept { \
    return (exports).intern(text);                               \
  }                                                              \
  }

#endif  // INFINI_JIT_DETAIL_SHARED_LAUNCHER_H_
