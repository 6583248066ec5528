// Adds work to a batch. Each call either adds all of its work or fails.
#ifndef INFINI_JIT_SRC_BATCHES_ADDING_H_
#define INFINI_JIT_SRC_BATCHES_ADDING_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <cstddef>
#include <cstdint>
#include <new>

#include "backends/backend.h"
#include "batches/record.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// The values of BatchState::device.
enum BatchDevice : std::uint8_t { kNoDevice, kHost, kAccelerator };

// The launch of one loaded variant. It lives as long as the variant.
struct LaunchOperation : Operation {
  LaunchOperation() = default;
  LaunchOperation(const KernelInfo& kernel, const Loaded& loaded);

  const KernelInfo* kernel = nullptr;
  const Loaded* loaded = nullptr;
  BatchDevice device = kNoDevice;
};

// Checks the launch and makes room for it. AddLaunch calls this function when
// its own quick checks are not enough.
Status Admit(BatchState& batch, const Loaded& loaded, const Grid& grid,
             std::size_t words);

// Writes the head of a record, and returns the address for the record's values.
INFINI_JIT_INLINE std::uint64_t* Append(BatchState& batch,
                                        const Operation& operation,
                                        const Grid& grid,
                                        std::size_t parameters,
                                        std::size_t maps) {
  std::uint64_t* start = batch.words + batch.used;
  batch.used += Record::WordsFor(parameters, maps);
  new (start) Record{
      &operation,
      {static_cast<std::uint32_t>(grid.x), static_cast<std::uint32_t>(grid.y),
       static_cast<std::uint32_t>(grid.z)},
      static_cast<std::uint16_t>(parameters),
      static_cast<std::uint16_t>(maps)};
  return start + Record::kHeadWords;
}

// For a call with no descriptor or tuple.
INFINI_JIT_INLINE Status AddLaunch(BatchState& batch, const Loaded& loaded,
                                   const Grid& grid,
                                   const std::uint64_t* values) {
  const auto& slots = loaded.variant->slots;
  const std::size_t words = Record::WordsFor(slots.size(), 0);
  if (batch.context != loaded.context ||
      batch.device != loaded.operation->device ||
      batch.capacity - batch.used < words || !loaded.SurelyTakes(grid)) {
    if (Status status = Admit(batch, loaded, grid, words); !status.ok()) {
      return status;
    }
  }
  std::uint64_t* next = Append(batch, *loaded.operation, grid, slots.size(), 0);
  for (const std::size_t slot : slots) *next++ = values[slot];
  ++batch.launches;
  return {};
}

// For any call. Each parameter points at a word, or at one of `maps`.
Status AddLaunch(BatchState& batch, const Loaded& loaded, const Grid& grid,
                 Span<void*> parameters, Span<TensorMap> maps);

Status AddZeroing(BatchState& batch, const KernelInfo& kernel,
                  std::uint64_t address, std::size_t bytes);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BATCHES_ADDING_H_
