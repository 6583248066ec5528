// Writes one value as text. Each function returns an empty string for an
// invalid value.
#ifndef INFINI_JIT_SRC_ARGUMENTS_VALUE_TEXT_H_
#define INFINI_JIT_SRC_ARGUMENTS_VALUE_TEXT_H_

#include <infini/jit/detail/specialize.h>
#include <infini/jit/detail/value.h>

#include <cstdint>
#include <functional>
#include <string>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

std::string ConstantText(Kind kind, std::uint64_t bits);

// Returns the type and the hints that an argument's Code encodes.
std::string TypeText(unsigned code, bool may_bound);

// Like TypeText, for a descriptor, a tuple, or a tuple's item.
std::string CompositeText(const Value& value, const Rule* rule,
                          bool for_any_device);

// Returns an empty string for a pointer, a descriptor or a tuple of arguments.
std::string NumberText(const Value& value);

// Returns the address that the text shows for a real address.
using AddressMap = std::function<std::uint64_t(std::uint64_t)>;

// Returns the value as a pruner sees it.
std::string ValueText(const Value& value, const AddressMap& shown);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_ARGUMENTS_VALUE_TEXT_H_
