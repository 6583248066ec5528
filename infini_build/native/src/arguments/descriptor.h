// Host-made tensor descriptors: their part of a key, and of a launch.
#ifndef INFINI_JIT_SRC_ARGUMENTS_DESCRIPTOR_H_
#define INFINI_JIT_SRC_ARGUMENTS_DESCRIPTOR_H_

#include <infini/jit/detail/plan.h>
#include <infini/jit/detail/value.h>
#include <infini/jit/tensor_descriptor.h>
#include <infini/rt/support/float_formats.h>

#include <algorithm>
#include <cstdint>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// More would not fit in a kernel's 4 KiB of parameters.
constexpr std::size_t kMaxDescriptors = 32;

inline const TensorDescriptor& DescriptorOf(const Value& value) {
  return *rt::support::BitCast<const TensorDescriptor*>(value.bits);
}

// Why no kernel can take it, or null.
const char* DescriptorFault(const TensorDescriptor& descriptor);

// All that decides its variant. It is 0, which no variant has, for a faulty
// one.
std::uint64_t DescriptorWord(const TensorDescriptor& descriptor);

// Holds the parameters that one launch's descriptors become.
class DescriptorParts {
 public:
  static constexpr std::size_t kMost =
      kMaxDescriptors * (3 + (4 * Sizes::kMaxRank));

  DescriptorParts(const Backend& backend, const Variant& variant)
      : backend_(backend), variant_(variant) {}

  // Writes the next descriptor's at `*end`, and moves that on.
  Status Add(const TensorDescriptor& descriptor, void*** end);

  Span<TensorMap> maps() const {
    return {maps_, std::min(count_, variant_.tensor_maps.size())};
  }

 private:
  TensorMap maps_[kMaxDescriptors];
  const void* bases_[kMaxDescriptors];
  const Backend& backend_;
  const Variant& variant_;
  std::size_t count_ = 0;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_ARGUMENTS_DESCRIPTOR_H_
