// The state of a Batch. Launchers from different libraries can add to the same
// batch, so these types are plain data.
#ifndef INFINI_JIT_DETAIL_BATCH_STATE_H_
#define INFINI_JIT_DETAIL_BATCH_STATE_H_

#include <infini/jit/detail/abi.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

struct BatchState;
struct Failure;

// The functions that submit and release a batch. They come from the runtime of
// the first launcher that adds to the batch.
struct BatchEngine {
  const Failure* (*submit)(BatchState& batch, void* stream) noexcept;
  void (*release)(BatchEngine* engine) noexcept;
};

struct BatchState {
  // Allocated with malloc. The runtime's batches/record.h describes the words.
  std::uint64_t* words = nullptr;
  std::size_t capacity = 0;
  std::size_t used = 0;
  std::size_t launches = 0;
  BatchEngine* engine = nullptr;
  // The device and the context in which the launches run.
  std::uint64_t device = 0;
  std::uint64_t context = 0;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_BATCH_STATE_H_
