#ifndef INFINI_JIT_BATCH_H_
#define INFINI_JIT_BATCH_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/to_status.h>
#include <infini/jit/status.h>

#include <cstddef>
#include <cstdlib>
#include <utility>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {
struct Queue;
}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// Collects launches, and submits them together. Pass the batch to a launcher in
// place of the stream. Reuse the same batch for each step of your program,
// because a batch turns a repeated sequence of launches into a graph. Only one
// thread at a time may use a batch.
class Batch {
 public:
  INFINI_JIT_INLINE Batch() = default;
  INFINI_JIT_INLINE Batch(Batch&& other) noexcept
      : state_(std::exchange(other.state_, {})) {}
  INFINI_JIT_INLINE Batch& operator=(Batch&& other) noexcept {
    Batch taken(std::move(other));
    std::swap(state_, taken.state_);
    return *this;
  }
  // Launches that were submitted still run. Launches that were not submitted
  // are discarded.
  INFINI_JIT_INLINE ~Batch() {
    if (state_.engine != nullptr) state_.engine->release(state_.engine);
    std::free(state_.words);
  }

  // Runs the launches in order on `stream`, and empties the batch. It does not
  // wait for the launches to finish.
  INFINI_JIT_INLINE Status Submit(void* stream) noexcept {
    if (state_.used == 0) return {};
    return detail::ToStatus(state_.engine->submit(state_, stream));
  }

  // Discards the launches that were not submitted. The batch keeps its graphs.
  INFINI_JIT_INLINE void Clear() noexcept { state_.used = state_.launches = 0; }

  // Returns the number of launches that wait for Submit.
  INFINI_JIT_INLINE std::size_t size() const noexcept {
    return state_.launches;
  }

 private:
  friend struct detail::Queue;

  detail::BatchState state_;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_BATCH_H_
