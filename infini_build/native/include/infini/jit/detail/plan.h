// The description of a kernel's @triton.heuristics and @triton.autotune, which
// a generated launcher source passes to the runtime.
#ifndef INFINI_JIT_DETAIL_PLAN_H_
#define INFINI_JIT_DETAIL_PLAN_H_

#include <infini/jit/detail/packed.h>
#include <infini/jit/detail/specialize.h>
#include <infini/jit/detail/value.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

template <typename T>
struct Span {
  const T* items = nullptr;
  std::size_t size = 0;

  const T* begin() const { return items; }
  const T* end() const { return items + size; }
  const T& operator[](std::size_t i) const { return items[i]; }
};

// Computes some of the values in request.computed, and appends them to a launch
// key. Returns the new end of the launch key.
using Compute = std::uint64_t*(const Request& request, const Value* tuned,
                               std::uint64_t* key);

struct Config {
  const char* name;    // All of the config's NAME=VALUE items.
  const char* suffix;  // The items that end a variant's signature.
  // The arguments that the config's pre_hook zeroes before each launch.
  Span<std::size_t> zeroed;
  // The values, if a pruner made the config. Otherwise see Plan::tuned.
  const Value* values = nullptr;
};

// A tuning result from a recording.
struct Winner {
  const char* card;
  const char* key;
  const char* config;  // A line, as in a pruner's answer. See protocol.py.
  // The kernel's pruner keeps this config for every call that has this tuning
  // key and these NAME=VALUE items. Null if the build could not find that out.
  const char* kept_if;
};

// What the kernel's pruner answered in the build, for every call that has these
// NAME=VALUE items. See protocol.py for the lines.
struct PrunerAnswer {
  const char* items;
  const char* lines;
};

// The heuristics and configs for one architecture. Each architecture has its
// own plan, because a kernel's file may check the architecture.
struct Plan {
  const char* target;
  Compute* early;  // Computes the values that do not depend on the config.
  // Computes the values that depend on the config. Null if no heuristic reads a
  // tuned constant.
  Compute* late;
  // The values of a config, in the order of Decorators::tuned. After the last
  // config come the values for the names that a config does not set.
  const Value* (*tuned)(std::size_t config);
  Span<Config> configs;
  Span<Winner> winners;
  Span<PrunerAnswer> answers;
  const char* pruner;  // A hash of the pruner, or null if there is none.
};

// One of request.inputs.
struct Input {
  std::size_t argument;
  bool read;  // True if a heuristic reads the argument.
};

struct Decorators {
  Span<Plan> plans;
  // True if every plan has the same `early`, and `early` reads no card fact.
  bool uniform;
  // True if the first plan may be wrong for an architecture that has no plan.
  // A compile for that architecture finds out.
  bool depends_on_target;
  Span<CardFact> card_facts;
  Span<Input> inputs;
  Span<const char*> tuned;  // Every name that a config sets.
  // The arguments in the tuner's reset_to_zero, and in its restore_value.
  Span<std::size_t> reset;
  Span<std::size_t> restore;
  bool hooked;  // True if a config may have a pre_hook that zeroes a buffer.
  const char* digest;  // A hash of everything that affects a tuning result.
  // The same hash, as the first release computed it. Results under this hash
  // are read, but never written.
  const char* first_releases_digest;
  // True if the second release may have had a hash that we cannot compute.
  bool has_new_digest;
};

// Returns the `bits` of a constant tuple, or 0. No parameter is a Value, so
// that callers can keep their Values in registers.
INFINI_JIT_HIDDEN __attribute__((cold)) std::uint64_t TupleAsKey(
    std::uint64_t address, std::size_t type) noexcept;

// In a tuning key, only the type of a tensor matters, not its address.
INFINI_JIT_INLINE Value AsKey(const Value& value) {
  if (value.kind == Kind::kArgumentTuple) {
    const std::uint64_t bits = TupleAsKey(value.bits, value.bytes);
    return {bits != 0 ? Kind::kConstantTuple : Kind::kRefused, bits};
  }
  const bool tensor =
      value.kind == Kind::kPointer || value.kind == Kind::kDescriptor;
  return tensor ? Value{Kind::kDefault} : value;
}

// Stores the kCount values that a Compute function produces.
template <std::size_t kCount>
class Results {
 public:
  Results(const Request& request, std::uint64_t* key)
      : request_(request), key_(key), end_(key + CodeWords(kCount)) {}

  INFINI_JIT_INLINE void Constant(std::size_t index, const Value& value) {
    *end_++ = value.bits;
    Add(index, value, static_cast<std::uint8_t>(value.kind));
  }

  INFINI_JIT_INLINE void Key(std::size_t index, const Value& value) {
    Constant(index, AsKey(value));
  }

  INFINI_JIT_INLINE void Argument(std::size_t index, const Value& value,
                                  std::size_t slot, Rule rule) {
    const Specialized specialized = SpecializeComputed(value, rule);
    request_.values[slot] = specialized.bits;
    Add(index, value, specialized.code);
  }

  INFINI_JIT_INLINE std::uint64_t* End() {
    for (std::size_t i = 0; i < CodeWords(kCount); ++i) key_[i] = codes_[i];
    return end_;
  }

 private:
  INFINI_JIT_INLINE void Add(std::size_t index, const Value& value,
                             std::uint8_t code) {
    request_.computed[index] = value;
    codes_[count_ / 8] |= std::uint64_t{code} << (8 * (count_ % 8));
    ++count_;
  }

  const Request& request_;
  std::uint64_t* key_;
  std::uint64_t* end_;
  std::uint64_t codes_[CodeWords(kCount)] = {};
  std::size_t count_ = 0;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_DETAIL_PLAN_H_
