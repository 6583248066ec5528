// A call, as a launcher's header hands it to the compiled runtime.
#ifndef INFINI_JIT_DETAIL_PACKED_H_
#define INFINI_JIT_DETAIL_PACKED_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/value.h>
#include <infini/jit/grid.h>
#include <infini/jit/variant_info.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit {
class Status;
}  // namespace infini::jit

namespace infini::jit::detail {

// Triton appends up to two scratch pointers to a kernel's parameters.
constexpr std::size_t kMaxHiddenPointers = 2;

// A key has a byte for each argument, then a word for each constant.
constexpr std::size_t CodeWords(std::size_t arguments) {
  return (arguments + 7) / 8;
}

constexpr std::size_t KeyWords(std::size_t arguments, std::size_t constants) {
  return CodeWords(arguments) + constants;
}

constexpr std::uint8_t CodeAt(const std::uint64_t* key, std::size_t argument) {
  return static_cast<std::uint8_t>(key[argument / 8] >> (8 * (argument % 8)));
}

// One call. The runtime fills in the rest of `key` and of `values`, and all of
// `parameters` and `computed`. Earlier runtimes read it too, so a new member
// goes at the end.
struct Request {
  std::uint64_t* key;
  std::uint64_t* values;
  void** parameters;
  void* stream = nullptr;
  Grid grid{1};
  // How many arguments are descriptors or tuples. A tuple's TupleType is in
  // `parameters`, which such a call has no other use for.
  std::size_t composites = 0;
  // The arguments that heuristics or tuning need whole.
  const Value* inputs = nullptr;
  // What heuristics give, then the tuning keys, then the card's facts.
  Value* computed = nullptr;
  // Stands in for `grid`, if set. False if the callable threw.
  bool (*make_grid)(const Request& request, const Value* tuned,
                    Grid* grid) = nullptr;
  const void* callable = nullptr;
  // If set, the launch waits there, and `stream` is not used.
  BatchState* batch = nullptr;
};

// A launcher that the first release installed brings its own compiled runtime,
// but its header is compiled with these headers. These are that runtime's entry
// points. Later launchers use launcher.h.
struct Kernel;
INFINI_JIT_HIDDEN Status Launch(Kernel& kernel, const Grid& grid, void* stream,
                                std::uint64_t* key, std::uint64_t* values,
                                void** parameters) noexcept;
INFINI_JIT_HIDDEN Status Launch(Kernel& kernel,
                                const Request& request) noexcept;
INFINI_JIT_HIDDEN Status Prepare(Kernel& kernel, const Request& request,
                                 VariantInfo* info) noexcept;
INFINI_JIT_HIDDEN Status GridCallableThrew(const Kernel& kernel) noexcept;

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_PACKED_H_
