// A record is one launch, as it is stored in a batch's words. One copy of the
// runtime may write a record and another copy may submit it, so this layout is
// a part of the ABI.
#ifndef INFINI_JIT_SRC_BATCHES_RECORD_H_
#define INFINI_JIT_SRC_BATCHES_RECORD_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <cstdint>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct Record;

// The work that a record does. Equal operations have the same address, and
// their records have the same size.
struct Operation {
  const Failure* (*run)(const Record& record, void* stream) noexcept;
  // The data for a graph's node. `function` is null if a node cannot do the
  // work.
  void* function;
  std::uint32_t threads;
  std::uint32_t shared_bytes;
  bool overlaps;
};

// A Record is followed by one word for each parameter, and then by the tensor
// maps. Each tensor map is stored as the index of its parameter, followed by
// the map's words.
struct __attribute__((may_alias)) Record {
  static constexpr std::size_t kHeadWords = 3;
  static constexpr std::size_t kMapWords = 1 + (sizeof(TensorMap) / 8);

  static constexpr std::size_t WordsFor(std::size_t parameters,
                                        std::size_t maps) {
    return kHeadWords + parameters + (maps * kMapWords);
  }

  static const Record& At(const std::uint64_t* words) {
    return *reinterpret_cast<const Record*>(words);
  }

  std::size_t words() const { return WordsFor(parameter_count, map_count); }

  const std::uint64_t* values() const {
    return reinterpret_cast<const std::uint64_t*>(this) + kHeadWords;
  }

  // Writes the address of each parameter, in the form that drivers expect.
  void PointAtParameters(void** parameters) const {
    auto* word = const_cast<std::uint64_t*>(values());
    for (std::size_t i = 0; i < parameter_count; ++i) parameters[i] = word++;
    for (std::size_t i = 0; i < map_count; ++i, word += kMapWords) {
      parameters[*word] = word + 1;
    }
  }

  const Operation* operation;
  std::uint32_t grid[3];
  std::uint16_t parameter_count;
  std::uint16_t map_count;
};

static_assert(sizeof(Record) == Record::kHeadWords * 8);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BATCHES_RECORD_H_
