// What a Batch holds. Launchers of any library and any release add to one
// batch, so these types are plain, and a new member goes at the end.
#ifndef INFINI_JIT_DETAIL_BATCH_STATE_H_
#define INFINI_JIT_DETAIL_BATCH_STATE_H_

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail {

struct BatchState;
struct Failure;

// What submits a batch. It comes from the runtime of the first launcher that
// adds to the batch.
struct BatchEngine {
  const Failure* (*submit)(BatchState& batch, void* stream) noexcept;
  void (*release)(BatchEngine* engine) noexcept;
};

struct BatchState {
  // From malloc. The runtime's batches/record.h says what the words mean.
  std::uint64_t* words = nullptr;
  std::size_t capacity = 0;
  std::size_t used = 0;
  std::size_t launches = 0;
  BatchEngine* engine = nullptr;
  // Where its launches run.
  std::uint64_t device = 0;
  std::uint64_t context = 0;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_BATCH_STATE_H_
