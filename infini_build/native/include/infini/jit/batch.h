#ifndef INFINI_JIT_BATCH_H_
#define INFINI_JIT_BATCH_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/launcher.h>
#include <infini/jit/status.h>

#include <cstddef>
#include <cstdlib>
#include <utility>

namespace infini::jit {

namespace detail {
struct Queue;
}  // namespace detail

// Collects launches, and submits them together. Give it to a launcher in place
// of the stream. Keep it from step to step: a sequence of launches that it has
// seen before becomes a graph. One thread at a time may use it.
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
  // What was submitted still runs. What was not is dropped.
  INFINI_JIT_INLINE ~Batch() {
    if (state_.engine != nullptr) state_.engine->release(state_.engine);
    std::free(state_.words);
  }

  // Runs the launches in order on `stream`, and empties the batch. It does not
  // wait for them.
  INFINI_JIT_INLINE Status Submit(void* stream) noexcept {
    if (state_.used == 0) return {};
    return detail::ToStatus(state_.engine->submit(state_, stream));
  }

  // Drops the launches that are waiting. The batch keeps its graphs.
  INFINI_JIT_INLINE void Clear() noexcept { state_.used = state_.launches = 0; }

  // How many launches are waiting.
  INFINI_JIT_INLINE std::size_t size() const noexcept {
    return state_.launches;
  }

 private:
  friend struct detail::Queue;

  detail::BatchState state_;
};

}  // namespace infini::jit

#endif  // INFINI_JIT_BATCH_H_
