#ifndef INFINI_JIT_VARIANT_INFO_H_
#define INFINI_JIT_VARIANT_INFO_H_

#include <infini/jit/detail/abi.h>

#include <cstddef>
#include <string_view>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// Describes the variant that a launcher's _prepare function chose. It has
// enough information to load and launch the variant through Driver. The
// pointers stay valid as long as the launcher's library is loaded.
struct VariantInfo {
  const char* signature = nullptr;
  const char* symbol = nullptr;
  std::string_view image;
  unsigned threads = 0;       // The threads in one block.
  unsigned shared_bytes = 0;  // Dynamic shared memory.
  // The number of scratch pointers that follow the kernel's own parameters.
  std::size_t hidden_pointers = 0;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_VARIANT_INFO_H_
