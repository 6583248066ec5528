// The steps of a launch that the warm path and the slow path share.
#ifndef INFINI_JIT_SRC_LAUNCH_STEPS_H_
#define INFINI_JIT_SRC_LAUNCH_STEPS_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/detail/plan.h>

#include <cstdint>
#include <string>
#include <utility>

#include "arguments/composite.h"
#include "backends/backend.h"
#include "backends/tracing.h"
#include "batches/adding.h"
#include "support/failure.h"
#include "tuning/buffers.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Appends the values that do not depend on the config to the launch key.
// Returns the size of the launch key.
INFINI_JIT_INLINE std::size_t ExtendKey(const KernelInfo& kernel,
                                        const Request& request,
                                        const Plan* plan) {
  std::uint64_t* end = request.key + kernel.key_words;
  if (plan != nullptr) end = plan->early(request, nullptr, end);
  if (request.composites != 0) end = AddCompositesToKey(kernel, request, end);
  if (request.places != 0) *end++ = request.places;
  return static_cast<std::size_t>(end - request.key);
}

INFINI_JIT_INLINE bool IsUsual(const Grid& grid) {
  const auto below = [](std::int64_t size) {
    return static_cast<std::uint64_t>(size) - 1 < INT32_MAX;
  };
  return below(grid.x) && below(grid.y) && below(grid.z);
}

// Call this if IsUsual(grid) is false. Returns ok for an empty grid, and an
// error for an invalid grid.
INFINI_JIT_COLD inline Status JudgeGrid(const Grid& grid) {
  for (const auto& [axis, size] :
       {std::pair{'x', grid.x}, std::pair{'y', grid.y},
        std::pair{'z', grid.z}}) {
    if (size >= 0 && size <= INT32_MAX) continue;
    const auto text = size == INT64_MAX ? "too large" : std::to_string(size);
    return {StatusCode::kInvalidArgument,
            std::string("the grid's ") + axis + " axis is " + text +
                ". It must be from 0 to 2147483647."};
  }
  return {};
}

// Like JudgeGrid, but for an empty grid it also runs the config's pre_hook,
// as Python does. `config` is null for a kernel that has no configs.
INFINI_JIT_COLD inline Status SkipGrid(const KernelInfo& kernel,
                                       const Request& request, const Grid& grid,
                                       const Config* config) {
  if (Status status = JudgeGrid(grid); !status.ok()) return status;
  return config != nullptr ? ZeroBuffers(kernel, request, *config) : Status();
}

INFINI_JIT_COLD inline Status CallableThrew() {
  return {StatusCode::kInvalidArgument,
          "the grid callable threw an exception, or read a constant as an "
          "integer or a tuple that it is not. Read a float with as_double(). "
          "C++ cannot read a Python object, or a default that is a tuple."};
}

// Runs `action`. If that fails, the request's batch is left as it was.
template <typename Action>
INFINI_JIT_INLINE const Failure* WholeOrNotAtAll(const Kernel& kernel,
                                                 const Request& request,
                                                 Action action) {
  BatchState* batch = request.batch;
  const std::size_t used = batch != nullptr ? batch->used : 0;
  const Failure* failure = Named(kernel.info.name, action);
  // The launch is added last, so only the records before the launch need to be
  // removed.
  if (failure != nullptr && batch != nullptr) batch->used = used;
  return failure;
}

template <typename AnyBackend>
INFINI_JIT_INLINE Status LaunchPlain(const AnyBackend& backend,
                                     const Loaded& loaded, const Grid& grid,
                                     void* stream, std::uint64_t* values,
                                     void** parameters) {
  std::size_t count = 0;
  for (const std::size_t slot : loaded.variant->slots) {
    parameters[count++] = values + slot;
  }
  return LaunchOn(backend, loaded, grid, stream, parameters, count);
}

// Launches a variant. The results of its heuristics must be in
// request.computed.
template <typename AnyBackend>
INFINI_JIT_INLINE Status Run(const KernelInfo& kernel,
                             const AnyBackend& backend, const Request& request,
                             const Loaded& loaded, const Config* config,
                             const Value* tuned) {
  Grid grid = request.grid;
  if (request.make_grid != nullptr) {
    if (!request.make_grid(request, tuned, &grid)) return CallableThrew();
    if (!IsUsual(grid)) return SkipGrid(kernel, request, grid, config);
  }
  if (config != nullptr && config->zeroed.size != 0) {
    if (Status status = ZeroBuffers(kernel, request, *config); !status.ok()) {
      return status;
    }
  }
  if (request.composites != 0) {
    return LaunchWithComposites(kernel, request, loaded, grid);
  }
  if (request.batch != nullptr) {
    return AddLaunch(*request.batch, loaded, grid, request.values);
  }
  return LaunchPlain(backend, loaded, grid, request.stream, request.values,
                     request.parameters);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_LAUNCH_STEPS_H_
