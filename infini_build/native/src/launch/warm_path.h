// The warm path launches a variant that is already loaded. It uses no locks,
// allocations or strings. It is compiled once for each device, so that its
// calls to the Backend are direct.
#ifndef INFINI_JIT_SRC_LAUNCH_WARM_PATH_H_
#define INFINI_JIT_SRC_LAUNCH_WARM_PATH_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>

#include "batches/adding.h"
#include "launch/steps.h"
#include "launch/table.h"
#include "support/failure.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

template <typename Device>
INFINI_JIT_INLINE const VariantEntry* FindPlain(const Kernel& kernel,
                                                const Grid& grid,
                                                const std::uint64_t* key) {
  const Table* table = kernel.table.load(std::memory_order_acquire);
  std::uint64_t context = 0;
  if (table == nullptr || !IsUsual(grid) ||
      !Device::kBackend.CurrentContext(&context)) {
    return nullptr;
  }
  return table->Find<VariantEntry>(context, key, kernel.info.key_words);
}

template <typename Device>
INFINI_JIT_INLINE const VariantEntry* Find(const KernelInfo& kernel,
                                           const Table& table,
                                           const Request& request) {
  std::uint64_t context = 0;
  if (!Device::kBackend.CurrentContext(&context)) return nullptr;
  const Plan* plan = nullptr;
  if (const Decorators* decorators = kernel.decorators) {
    plan = decorators->plans.items;
    if (!decorators->uniform) {
      const auto* place = table.Find<PlanEntry>(context, request.key, 0);
      if (place == nullptr) return nullptr;
      plan = place->plan;
      place->GiveCardFacts(kernel, request);
    }
  }
  const std::size_t words = ExtendKey(kernel, request, plan);
  if (plan == nullptr || plan->late == nullptr) {
    return table.Find<VariantEntry>(context, request.key, words);
  }
  const auto* chosen = table.Find<ConfigEntry>(context, request.key, words);
  if (chosen == nullptr) return nullptr;
  std::uint64_t* late = request.key + words;
  const std::uint64_t* end = chosen->plan->late(request, chosen->tuned, late);
  return table.Find<VariantEntry>(ContextWithin(*chosen), late,
                                  static_cast<std::size_t>(end - late));
}

template <typename Device>
const Backend& WarmPath<Device>::backend() {
  return Device::kBackend;
}

template <typename Device>
const Failure* WarmPath<Device>::Launch(const Grid& grid, void* stream,
                                        std::uint64_t* key,
                                        std::uint64_t* values,
                                        void** parameters,
                                        Kernel& kernel) noexcept {
  const VariantEntry* entry = FindPlain<Device>(kernel, grid, key);
  if (entry == nullptr) {
    return LaunchSlowly({key, values, parameters, stream, grid}, kernel);
  }
  return Named(kernel.info.name, [&]() __attribute__((always_inline)) {
    return LaunchPlain(Device::kBackend, entry->loaded, grid, stream, values,
                       parameters);
  });
}

template <typename Device>
const Failure* WarmPath<Device>::Add(const Grid& grid, BatchState* batch,
                                     std::uint64_t* key, std::uint64_t* values,
                                     void** parameters,
                                     Kernel& kernel) noexcept {
  const VariantEntry* entry = FindPlain<Device>(kernel, grid, key);
  if (entry == nullptr) {
    Request request{key, values, parameters, nullptr, grid};
    request.batch = batch;
    return LaunchSlowly(request, kernel);
  }
  return Named(kernel.info.name, [&]() __attribute__((always_inline)) {
    return AddLaunch(*batch, entry->loaded, grid, values);
  });
}

template <typename Device>
const Failure* WarmPath<Device>::Launch(const Request& request,
                                        Kernel& kernel) noexcept {
  const Table* table = kernel.table.load(std::memory_order_acquire);
  const VariantEntry* entry = table != nullptr && IsUsual(request.grid)
                                  ? Find<Device>(kernel.info, *table, request)
                                  : nullptr;
  if (entry == nullptr) return LaunchSlowly(request, kernel);
  return WholeOrNotAtAll(kernel, request, [&]() __attribute__((always_inline)) {
    return Run(kernel.info, Device::kBackend, request, entry->loaded,
               entry->config, entry->tuned);
  });
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_LAUNCH_WARM_PATH_H_
