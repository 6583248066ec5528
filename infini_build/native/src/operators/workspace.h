// Allocates and frees the device memory of a Workspace.
#ifndef INFINI_JIT_SRC_OPERATORS_WORKSPACE_H_
#define INFINI_JIT_SRC_OPERATORS_WORKSPACE_H_

#include <infini/jit/workspace.h>

#include <cstddef>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {

constexpr std::size_t kAlignment = 256;

// Makes the workspace at least this large. Its old contents are lost.
void Grow(WorkspaceState& state, const Backend& backend, std::size_t bytes,
          bool is_capturing);

// Returns memory that lasts until the next Grow that changes the size. It is
// for a temporary that does not fit, while other temporaries are in use.
char* Borrow(WorkspaceState& state, const Backend& backend, std::size_t bytes,
             std::size_t needed);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators

#endif  // INFINI_JIT_SRC_OPERATORS_WORKSPACE_H_
