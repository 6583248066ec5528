// Composite arguments are tuples and descriptors, which become several kernel
// parameters each. This file adds them to a launch key, and passes them to a
// launch.
#ifndef INFINI_JIT_SRC_ARGUMENTS_COMPOSITE_H_
#define INFINI_JIT_SRC_ARGUMENTS_COMPOSITE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <cstdint>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The limit for all the tuples of one call together. A nested tuple also counts
// as an item.
constexpr std::size_t kMaxItems = 256;

inline bool IsComposite(const Request& request, std::size_t argument) {
  const std::uint8_t code = CodeAt(request.key, argument);
  return code == kCodeDescriptor || code == kCodeTuple;
}

inline Value CompositeAt(const Request& request, std::size_t argument) {
  if (CodeAt(request.key, argument) == kCodeDescriptor) {
    return {Kind::kDescriptor, request.values[argument]};
  }
  return {Kind::kArgumentTuple, request.values[argument], kNoDType,
          reinterpret_cast<std::uintptr_t>(request.parameters[argument])};
}

// Visits a value. If the value is a tuple of arguments, also visits each of its
// items.
template <typename Visit>
void Walk(const Value& value, const Visit& visit) {
  visit(value);
  if (value.kind != Kind::kArgumentTuple) return;
  for (std::size_t i = 0; i < TupleSize(value); ++i) {
    Walk(TupleItem(value, i), visit);
  }
}

// Appends one word for each composite argument, and returns the new end of the
// launch key.
std::uint64_t* AddCompositesToKey(const KernelInfo& kernel,
                                  const Request& request, std::uint64_t* end);

Status LaunchWithComposites(const KernelInfo& kernel, const Request& request,
                            const Loaded& loaded, const Grid& grid);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_ARGUMENTS_COMPOSITE_H_
