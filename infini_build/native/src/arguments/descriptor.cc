#include "arguments/descriptor.h"

#include <infini/jit/detail/specialize.h>

#include "runtime_tables.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK const char* DescriptorFault(
    const TensorDescriptor& descriptor) {
  constexpr std::int64_t kLargestBlock = 1 << 20;
  const std::size_t rank = descriptor.shape.rank();
  const DType type = descriptor.base.dtype();
  if (rank < 1 || rank > Sizes::kMaxRank || descriptor.strides.rank() != rank ||
      descriptor.block_shape.rank() != rank) {
    return "its shape, strides and block shape must have the same rank, from 1 "
           "to 5";
  }
  if (type >= kNoDType) return "its element type is not a valid DType";
  const auto address =
      reinterpret_cast<std::uintptr_t>(descriptor.base.address());
  if (address == 0 || address % 16 != 0) {
    return "its base address must be aligned to 16 bytes, and must not be null";
  }
  if (descriptor.padding != Padding::kZero &&
      (IsInteger(type) || type == DType::kBool)) {
    return "only a tensor of floating-point numbers can be padded with NaN";
  }
  if (descriptor.round_f32_to_tf32 && type != DType::kFloat32) {
    return "round_f32_to_tf32 needs a tensor of fp32";
  }
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t block = descriptor.block_shape[axis];
    const std::int64_t stride = descriptor.strides[axis];
    if (descriptor.shape[axis] < 1 || descriptor.shape[axis] > INT32_MAX) {
      return "each size in its shape must be from 1 to 2147483647";
    }
    if (block < 1 || block > kLargestBlock || (block & (block - 1)) != 0) {
      return "each size in its block shape must be a power of two, up to 2^20";
    }
    if (axis + 1 == rank ? stride != 1
                         : stride < 0 || stride % (16 / SizeOf(type)) != 0) {
      return "its last stride must be 1, and each other stride must be a "
             "multiple of 16 bytes";
    }
  }
  return nullptr;
}

INFINI_JIT_WEAK std::uint64_t DescriptorWord(
    const TensorDescriptor& descriptor) {
  if (DescriptorFault(descriptor) != nullptr) return 0;
  std::uint64_t word = 0;
  for (std::size_t axis = 0; axis < descriptor.shape.rank(); ++axis) {
    word = (word << 8) | __builtin_ffsll(descriptor.block_shape[axis]);
  }
  word = (word << 8) | static_cast<std::uint8_t>(descriptor.base.dtype());
  return (word << 8) | static_cast<std::uint8_t>(descriptor.padding);
}

INFINI_JIT_WEAK Status DescriptorParts::Add(const TensorDescriptor& descriptor,
                                            void*** end) {
  // Whole words, since a batch copies a word for each parameter.
  static constexpr std::uint64_t kFlags[] = {0, 1};
  const auto add = [end](const void* value) {
    *(*end)++ = const_cast<void*>(value);
  };
  const std::size_t number = count_++;
  const bool flags[] = {descriptor.padding == Padding::kNan,
                        descriptor.round_f32_to_tf32};
  // An i32 is the low half of the i64.
  const auto add_sizes = [&](const Sizes& sizes) {
    for (std::size_t i = 0; i < sizes.rank(); ++i) add(&sizes[i]);
  };
  const auto add_part = [&](DescriptorPart part) {
    switch (part) {
      case DescriptorPart::kMap:
        return add(&maps_[number]);
      case DescriptorPart::kBase:
        return add(static_cast<const void*>(&bases_[number]));
      case DescriptorPart::kShape:
        return add_sizes(descriptor.shape);
      case DescriptorPart::kStrides:
        return add_sizes(descriptor.strides);
      case DescriptorPart::kFlags:
        for (std::uint32_t i = 0; i < variant_.descriptor_flags; ++i) {
          add(&kFlags[flags[i] ? 1 : 0]);
        }
    }
  };
  if (number < variant_.tensor_maps.size()) {
    for (const DescriptorPart part : kMappedDescriptor) add_part(part);
    return backend_.EncodeTensorMap(descriptor, variant_.tensor_maps[number],
                                    &maps_[number]);
  }
  if (flags[0] && variant_.descriptor_flags == 0) {
    return {StatusCode::kUnsupported,
            "padding with NaN needs Triton 3.5 or later."};
  }
  if (flags[1] && variant_.descriptor_flags < 2) {
    return {StatusCode::kUnsupported,
            "this Triton has no round_f32_to_tf32. Use a later Triton."};
  }
  bases_[number] = descriptor.base.address();
  for (const DescriptorPart part : kPlainDescriptor) add_part(part);
  return {};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
