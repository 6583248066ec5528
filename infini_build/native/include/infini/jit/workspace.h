#ifndef INFINI_JIT_WORKSPACE_H_
#define INFINI_JIT_WORKSPACE_H_

#include <infini/jit/detail/attributes.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

struct WorkspaceBlock;

// Operators from different libraries can share a workspace, so this is plain
// data.
struct WorkspaceState {
  char* memory = nullptr;
  std::size_t bytes = 0;
  std::uint64_t is_callers = 0;
  // True if a batch or a captured graph may still use `memory`.
  std::uint64_t is_pinned = 0;
  std::uint64_t is_busy = 0;
  WorkspaceBlock* blocks = nullptr;
  // The device of the memory, and the function that frees the memory.
  std::uint64_t is_host = 0;
  std::uint64_t context = 0;
  void (*release)(WorkspaceState& state) noexcept = nullptr;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// The memory for operators' temporary tensors. Keep one for each stream.
class Workspace {
 public:
  // This workspace allocates its memory, and grows when a call needs more.
  INFINI_JIT_INLINE Workspace() = default;
  // This workspace uses the caller's device memory, and never grows.
  INFINI_JIT_INLINE Workspace(void* memory, std::size_t bytes)
      : state_{static_cast<char*>(memory), bytes, /*is_callers=*/1} {}
  INFINI_JIT_INLINE Workspace(Workspace&& other) noexcept
      : state_(std::exchange(other.state_, {})) {}
  INFINI_JIT_INLINE Workspace& operator=(Workspace&& other) noexcept {
    Workspace taken(std::move(other));
    std::swap(state_, taken.state_);
    return *this;
  }
  INFINI_JIT_INLINE ~Workspace() {
    if (state_.release != nullptr) state_.release(state_);
  }

  // The size in bytes.
  INFINI_JIT_INLINE std::size_t size() const noexcept { return state_.bytes; }

 private:
  friend detail::WorkspaceState* Unwrap(Workspace& workspace) {
    return &workspace.state_;
  }

  detail::WorkspaceState state_;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_WORKSPACE_H_
