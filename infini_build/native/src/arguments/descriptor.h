// Tensor descriptors that are made on the host. This file adds them to a launch
// key, and passes them to a launch.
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

// More descriptors would not fit in a kernel's 4 KiB of parameters.
constexpr std::size_t kMaxDescriptors = 32;

inline const TensorDescriptor& DescriptorOf(const Value& value) {
  return *rt::support::BitCast<const TensorDescriptor*>(value.bits);
}

// Returns the reason why the descriptor is invalid, or null if it is valid.
const char* DescriptorFault(const TensorDescriptor& descriptor);

// Returns a word that encodes everything in the descriptor that selects the
// variant. Returns 0 for an invalid descriptor. No variant has the word 0.
std::uint64_t DescriptorWord(const TensorDescriptor& descriptor);

// Holds the parameters that one launch's descriptors become.
class DescriptorParts {
 public:
  static constexpr std::size_t kMost =
      kMaxDescriptors * (3 + (4 * Sizes::kMaxRank));

  DescriptorParts(const Backend& backend, const Variant& variant)
      : backend_(backend), variant_(variant) {}

  // Writes the parameters of the next descriptor at `*end`, and advances
  // `*end`.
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
