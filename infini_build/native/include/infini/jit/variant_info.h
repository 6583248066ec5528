#ifndef INFINI_JIT_VARIANT_INFO_H_
#define INFINI_JIT_VARIANT_INFO_H_

#include <cstddef>
#include <string_view>

namespace infini::jit {

// The variant that a launcher's _prepare chose, with enough to load and launch
// it through Driver. What it points to lasts as long as the launcher's library.
struct VariantInfo {
  const char* signature = nullptr;
  const char* symbol = nullptr;
  std::string_view image;
  unsigned threads = 0;       // In a block.
  unsigned shared_bytes = 0;  // Dynamic shared memory.
  // Scratch pointers that follow the kernel's own parameters.
  std::size_t hidden_pointers = 0;
};

}  // namespace infini::jit

#endif  // INFINI_JIT_VARIANT_INFO_H_
