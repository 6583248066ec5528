// The interface between a launcher's header and its compiled source. The two
// may be compiled with different flags, so the interface uses only types whose
// layout is the same under all flags.
#ifndef INFINI_JIT_DETAIL_LAUNCHER_H_
#define INFINI_JIT_DETAIL_LAUNCHER_H_

#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// A Status that is not ok. A null `const Failure*` means success.
struct Failure {
  std::uint64_t code;
  const char* text;
  std::size_t size;
  void* block;  // The receiver frees this block.
};

// The generated source defines these functions. Each launcher has its own
// `Name`.
template <typename Name>
struct INFINI_JIT_HIDDEN Launcher {
  // These two are for a call with no descriptor or tuple, to a kernel with no
  // heuristics or autotuning.
  static const Failure* Launch(const Grid& grid, void* stream,
                               std::uint64_t* key, std::uint64_t* values,
                               void** parameters) noexcept;
  static const Failure* Add(const Grid& grid, BatchState* batch,
                            std::uint64_t* key, std::uint64_t* values,
                            void** parameters) noexcept;
  // For any call.
  static const Failure* Launch(const Request& request) noexcept;
  static const Failure* Prepare(const Request& request,
                                VariantInfo* info) noexcept;
  static const Failure* GridCallableThrew() noexcept;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_LAUNCHER_H_
