// One compiled variant, read from the file that the worker wrote.
#ifndef INFINI_JIT_SRC_VARIANTS_VARIANT_H_
#define INFINI_JIT_SRC_VARIANTS_VARIANT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct Scratch {
  std::uint32_t bytes = 0;  // For each block of the grid.
  std::uint32_t alignment = 1;
};

// How the compiled kernel wants one descriptor encoded, in the driver's
// numbers.
struct TensorMapFormat {
  std::uint32_t element_type = 0;
  std::uint32_t element_bytes = 0;
  std::uint32_t swizzle = 0;
  bool fp4_padded = false;
  std::vector<std::uint32_t> block;
};

struct Variant {
  std::string key;
  std::string signature;
  std::string symbol;
  std::string image;
  // For each of the kernel's parameters, the launcher argument that it takes.
  std::vector<std::size_t> slots;
  // For each slot, which leaf of that argument it is. A leaf is an item of a
  // tuple, at any depth, that is no tuple. Any other argument is its own leaf
  // 0.
  std::vector<std::uint32_t> leaves;
  // One for each hidden pointer that follows them.
  std::vector<Scratch> scratch;
  // One for each descriptor; or none, and each is passed as plain numbers.
  std::vector<TensorMapFormat> tensor_maps;
  std::uint32_t descriptor_flags = 0;
  std::uint32_t threads = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t tensor_memory_columns = 0;
  std::uint32_t cluster[3] = {1, 1, 1};
  bool cooperative = false;
  bool dependent_launch = false;
};

// Nothing, if the text is damaged or is not for `argument_count` arguments.
std::optional<Variant> ParseVariant(std::string_view text,
                                    std::size_t argument_count);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_VARIANT_H_
