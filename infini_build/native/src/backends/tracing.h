// Puts each launch into the trace, with the time that the device took for it.
#ifndef INFINI_JIT_SRC_BACKENDS_TRACING_H_
#define INFINI_JIT_SRC_BACKENDS_TRACING_H_

#include <cstddef>
#include <string>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The facts about one loaded variant that the trace needs.
struct Traced {
  const char* kernel = nullptr;
  std::string path;
};

Status LaunchTraced(const Backend& backend, const Loaded& loaded,
                    const Grid& grid, void* stream, void** parameters,
                    std::size_t count);

// Every launch comes through here. See Backend::Launch.
template <typename AnyBackend>
INFINI_JIT_INLINE Status LaunchOn(const AnyBackend& backend,
                                  const Loaded& loaded, const Grid& grid,
                                  void* stream, void** parameters,
                                  std::size_t count) {
  if (__builtin_expect(loaded.traced != nullptr, 0)) {
    return LaunchTraced(backend, loaded, grid, stream, parameters, count);
  }
  return backend.Launch(loaded, grid, stream, parameters, count);
}

// Call this only when the library is being unloaded.
void FreeTracer();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_TRACING_H_
