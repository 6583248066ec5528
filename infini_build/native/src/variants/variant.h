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

// The encoding that the compiled kernel expects for one descriptor. The numbers
// are the driver's enumerators.
struct TensorMapFormat {
  std::uint32_t element_type = 0;
  std::uint32_t element_bytes = 0;
  std::uint32_t swizzle = 0;
  bool fp4_padded = false;
  std::vector<std::uint32_t> block;
};

enum Access : std::uint8_t { kReads = 1, kWrites = 2 };

struct Variant {
  std::string key;
  std::string signature;
  std::string symbol;
  std::string image;
  // For each of the kernel's parameters, the index of the launcher argument
  // that provides its value.
  std::vector<std::size_t> slots;
  // For each slot, the index of the leaf within that argument. A leaf is a
  // tuple's item, at any depth, that is not itself a tuple. An argument that is
  // not a tuple is its own leaf 0.
  std::vector<std::uint32_t> leaves;
  // How the kernel uses the memory behind each of `slots`, and then the memory
  // at addresses that it computes from integers.
  std::vector<std::uint32_t> accesses;
  // One entry for each hidden pointer that follows the parameters.
  std::vector<Scratch> scratch;
  // One entry for each descriptor. If this is empty, each descriptor is passed
  // as plain numbers.
  std::vector<TensorMapFormat> tensor_maps;
  // Only the platform's Backend knows what these numbers mean.
  std::vector<std::uint32_t> vendor;
  std::uint32_t descriptor_flags = 0;
  std::uint32_t threads = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t tensor_memory_columns = 0;
  std::uint32_t cluster[3] = {1, 1, 1};
  bool cooperative = false;
  bool dependent_launch = false;
};

// Returns nullopt if the text is damaged, or is not for `argument_count`
// arguments.
std::optional<Variant> ParseVariant(std::string_view text,
                                    std::size_t argument_count);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_VARIANT_H_
