// A call, in the form in which a launcher's header passes it to the compiled
// runtime.
#ifndef INFINI_JIT_DETAIL_PACKED_H_
#define INFINI_JIT_DETAIL_PACKED_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/value.h>
#include <infini/jit/grid.h>
#include <infini/jit/variant_info.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Triton appends up to two scratch pointers to a kernel's parameters.
constexpr std::size_t kMaxHiddenPointers = 2;

// A launch key has one byte for each argument, followed by one word for each
// constant.
constexpr std::size_t CodeWords(std::size_t arguments) {
  return (arguments + 7) / 8;
}

constexpr std::size_t KeyWords(std::size_t arguments, std::size_t constants) {
  return CodeWords(arguments) + constants;
}

constexpr std::uint8_t CodeAt(const std::uint64_t* key, std::size_t argument) {
  return static_cast<std::uint8_t>(key[argument / 8] >> (8 * (argument % 8)));
}

// `places` has two halves, each with an argument's index and its Place. They
// are the first argument that has a place, and one with a different place.
constexpr std::uint64_t NotePlace(std::uint64_t places, std::size_t argument,
                                  unsigned place) {
  if (place == kAnyPlace || place == (places & 0xFFFF)) return places;
  const std::uint64_t half = (argument << 16) | place;
  return places == 0 ? half : (places & UINT32_MAX) | (half << 32);
}

// One call. The runtime fills in the rest of `key` and of `values`, and all of
// `parameters` and `computed`.
struct Request {
  std::uint64_t* key;
  std::uint64_t* values;
  void** parameters;
  void* stream = nullptr;
  Grid grid{1};
  // The number of arguments that are descriptors or tuples. A tuple's TupleType
  // is stored in `parameters`, which such a call does not otherwise use.
  std::size_t composites = 0;
  // The arguments that say which device they are on. See NotePlace.
  std::uint64_t places = 0;
  // The arguments whose full values are needed by heuristics or by a pruner.
  const Value* inputs = nullptr;
  // The `bytes` of each ordinary argument, if the kernel has decorators.
  const std::size_t* extents = nullptr;
  // In this order: the results of heuristics, the values in the tuning key, and
  // the card's facts.
  Value* computed = nullptr;
  // If set, this function computes the grid, and `grid` is not used. It returns
  // false if the grid callable threw.
  bool (*make_grid)(const Request& request, const Value* tuned,
                    Grid* grid) = nullptr;
  const void* callable = nullptr;
  // If set, the launch is added to this batch, and `stream` is not used.
  BatchState* batch = nullptr;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_PACKED_H_
