#include "operators/workspace.h"

#include <infini/jit/detail/operator_numbers.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// One allocation of a workspace.
struct WorkspaceBlock {
  WorkspaceBlock* next;
  void* memory;
  void (*release)(void* memory) noexcept;
  std::uint64_t is_pinned;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {
namespace {

void ReleaseBlocks(WorkspaceState& state, bool pinned_too) noexcept {
  for (WorkspaceBlock** link = &state.blocks; *link != nullptr;) {
    WorkspaceBlock* block = *link;
    if (block->is_pinned != 0 && !pinned_too) {
      link = &block->next;
      continue;
    }
    *link = block->next;
    block->release(block->memory);
    std::free(block);
  }
}

char* AddBlock(WorkspaceState& state, const Backend& backend, std::size_t bytes,
               std::size_t needed) {
  if (state.is_callers != 0) {
    Stop(StatusCode::kOutOfResources,
         "the call needs at least " + std::to_string(needed) +
             " bytes of workspace, but the buffer has " +
             std::to_string(state.bytes) + ". Pass a larger buffer.");
  }
  void* head = std::malloc(sizeof(WorkspaceBlock));
  void* memory = head != nullptr ? backend.Reserve(bytes) : nullptr;
  if (memory == nullptr) {
    std::free(head);
    Stop(StatusCode::kOutOfResources,
         "cannot allocate " + std::to_string(bytes) +
             " bytes of device memory for the workspace.");
  }
  state.blocks =
      new (head) WorkspaceBlock{state.blocks, memory, backend.Releaser(), 0};
  state.release = [](WorkspaceState& all) noexcept {
    ReleaseBlocks(all, true);
  };
  return static_cast<char*>(memory);
}

}  // namespace

INFINI_JIT_WEAK void Grow(WorkspaceState& state, const Backend& backend,
                          std::size_t bytes, bool is_capturing) {
  if (bytes <= state.bytes) return;
  if (state.is_callers == 0) {
    // Pinned memory stays until the workspace is destroyed. Doubling keeps the
    // total of such memory below the current size.
    if (state.is_pinned != 0) bytes = std::max(bytes, 2 * state.bytes);
    for (WorkspaceBlock* each = state.blocks; each; each = each->next) {
      if (each->memory == state.memory) each->is_pinned = state.is_pinned;
    }
    // Freeing waits for the device, which a capture does not allow.
    if (!is_capturing) ReleaseBlocks(state, false);
    state.memory = nullptr;
    state.bytes = state.is_pinned = 0;
  }
  state.memory = AddBlock(state, backend, bytes, bytes);
  state.bytes = bytes;
}

INFINI_JIT_WEAK char* Borrow(WorkspaceState& state, const Backend& backend,
                             std::size_t bytes, std::size_t needed) {
  return AddBlock(state, backend, bytes, needed);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators
