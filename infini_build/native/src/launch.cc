// The warm path: no lock, no allocation and no string.
#include <infini/jit/detail/call.h>
#include <infini/jit/detail/kernel.h>

#include <exception>
#include <string>
#include <utility>

#include "kernel_state.h"
#include "table.h"

#define INFINI_JIT_COLD __attribute__((cold, noinline))

namespace infini::jit::detail {
namespace {

// Our own code throws only when the system runs out of memory or threads. The
// text is short enough to need no memory.
Status Exhausted() noexcept {
  return {StatusCode::kOutOfResources, "out of memory"};
}

INFINI_JIT_COLD Status Named(const Kernel& kernel, const Status& status) {
  return {status.code(), kernel.info.name + (": " + status.message())};
}

// For a grid that is empty, or wrong.
INFINI_JIT_COLD Status JudgeGrid(const Kernel& kernel, const Grid& grid) {
  for (const auto& [axis, size] :
       {std::pair{'x', grid.x}, std::pair{'y', grid.y},
        std::pair{'z', grid.z}}) {
    if (size >= 0 && size <= INT32_MAX) continue;
    const auto text = size == INT64_MAX ? "too large" : std::to_string(size);
    return Named(kernel, {StatusCode::kInvalidArgument,
                          std::string("the grid's ") + axis + " axis is " +
                              text + ". It must be from 0 to 2147483647."});
  }
  return {};
}

INFINI_JIT_INLINE Status Run(const Kernel& kernel, const Backend& backend,
                             const Loaded& loaded, const Grid& grid,
                             void* stream, std::uint64_t* values,
                             void** parameters) {
  void** next = parameters;
  for (const std::uint32_t slot : loaded.variant->slots)
    *next++ = values + slot;
  Status status = backend.Launch(loaded, grid, stream, parameters);
  if (!status.ok()) status = Named(kernel, status);
  return status;
}

INFINI_JIT_COLD Status ResolveAndRun(Kernel& kernel, const Grid& grid,
                                     void* stream, const std::uint64_t* key,
                                     std::uint64_t* values, void** parameters) {
  const Entry* entry = nullptr;
  const Status status = KernelState::Of(kernel).Resolve(key, &entry);
  if (!status.ok()) return Named(kernel, status);
  return Run(kernel, kernel.info.backend(), entry->loaded, grid, stream, values,
             parameters);
}

}  // namespace

Status Launch(Kernel& kernel, const Grid& grid, void* stream,
              const std::uint64_t* key, std::uint64_t* values,
              void** parameters) noexcept try {
  const auto unusual = [](std::int64_t size) {
    return size < 1 || size > INT32_MAX;
  };
  if (unusual(grid.x) || unusual(grid.y) || unusual(grid.z)) {
    return JudgeGrid(kernel, grid);
  }
  const Table* table = kernel.table.load(std::memory_order_acquire);
  std::uint64_t context = 0;
  if (table != nullptr && table->backend().CurrentContext(&context)) {
    if (const Entry* entry = table->Find(context, key, kernel.info.key_words)) {
      return Run(kernel, table->backend(), entry->loaded, grid, stream, values,
                 parameters);
    }
  }
  return ResolveAndRun(kernel, grid, stream, key, values, parameters);
} catch (const std::exception&) {
  return Exhausted();
}

Status Prepare(Kernel& kernel, const std::uint64_t* key,
               VariantInfo* info) noexcept try {
  const Entry* entry = nullptr;
  const Status status = KernelState::Of(kernel).Resolve(key, &entry);
  if (!status.ok()) return Named(kernel, status);
  if (info != nullptr) {
    const Variant& variant = *entry->loaded.variant;
    *info = {variant.signature.c_str(),
             variant.symbol.c_str(),
             variant.image,
             variant.threads,
             variant.shared_bytes,
             variant.scratch.size()};
  }
  return {};
} catch (const std::exception&) {
  return Exhausted();
}

Status GridCallableThrew(const Kernel& kernel) noexcept try {
  return Named(kernel, {StatusCode::kInvalidArgument,
                        "the grid callable threw an exception."});
} catch (const std::exception&) {
  return Exhausted();
}

}  // namespace infini::jit::detail
