// Writes one call as text, in exactly the form that the worker also writes.
#ifndef INFINI_JIT_SRC_ARGUMENTS_CALL_TEXT_H_
#define INFINI_JIT_SRC_ARGUMENTS_CALL_TEXT_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "arguments/value_text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

using NamedItems = std::vector<std::pair<std::string, std::string>>;

// Returns text such as "M=16, N=32".
std::string JoinItems(const NamedItems& items);

class CallText {
 public:
  CallText(const KernelInfo& kernel, const Request& request)
      : kernel_(kernel), request_(request) {}

  // Each check returns an error that names the invalid value. Call the other
  // functions only after the first two checks have passed.
  Status CheckArguments() const;
  Status CheckComputed(bool late) const;
  // Checks that the tensors are on the device of the launch.
  Status CheckPlaces(unsigned place) const;

  // If `config` is null, the signature omits every item that depends on a
  // config.
  std::string Signature(const Config* config) const;

  // Includes every hint that any device could use.
  NamedItems Arguments() const;

  // Returns the numbers that heuristics read and that Arguments() does not
  // include. Also returns the card's facts that heuristics read.
  NamedItems HeuristicInputs() const;

  // Returns the tuning key as Triton defines it: the values that the `key` of
  // @triton.autotune names, and the type of every tensor.
  NamedItems TuningKey() const;

  // Returns every value that the call passes, and those that heuristics compute
  // from them.
  NamedItems Values(const AddressMap& shown) const;

 private:
  Status CheckLimits() const;
  // These return an empty string if the value is not valid.
  std::string Argument(std::size_t index, bool for_any_device) const;
  std::string Computed(std::size_t index) const;
  const Value& ComputedValue(std::size_t index) const {
    return request_.computed[index - kernel_.argument_count];
  }

  const KernelInfo& kernel_;
  const Request& request_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_ARGUMENTS_CALL_TEXT_H_
