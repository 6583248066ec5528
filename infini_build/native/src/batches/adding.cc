#include "batches/adding.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "backends/tracing.h"
#include "batches/submitter.h"
#include "support/failure.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

constexpr std::size_t kMostBatchMebibytes = 64;

BatchDevice DeviceOf(const Backend& backend) {
  return backend.IsHost() ? kHost : kAccelerator;
}

const Failure* RunLaunch(const Record& record, void* stream) noexcept {
  const auto& launch = static_cast<const LaunchOperation&>(*record.operation);
  return Named(launch.kernel->name, [&] {
    void* parameters[kMostParameters];
    record.PointAtParameters(parameters);
    return LaunchOn(launch.kernel->backend(), *launch.loaded,
                    {record.grid[0], record.grid[1], record.grid[2]}, stream,
                    parameters, record.parameter_count);
  });
}

// The record's values are the kernel, an address and a size.
const Failure* RunZeroing(const Record& record, void* stream) noexcept {
  using rt::support::BitCast;
  const std::uint64_t* values = record.values();
  const KernelInfo& kernel = *BitCast<const KernelInfo*>(values[0]);
  return Named(kernel.name, [&] {
    return kernel.backend().Copy(BitCast<void*>(values[1]), nullptr, values[2],
                                 stream);
  });
}

Status MakeRoom(BatchState& batch, std::size_t words) {
  constexpr std::size_t kMostWords = (kMostBatchMebibytes << 20) / 8;
  const std::size_t needed = batch.used + words;
  if (needed <= batch.capacity) return {};
  if (needed > kMostWords) {
    return {StatusCode::kOutOfResources,
            "the batch is full. Its " + std::to_string(batch.launches) +
                " launches use " + std::to_string(kMostBatchMebibytes) +
                " MiB, which is the limit. Call Submit more often."};
  }
  const std::size_t capacity = std::min(2 * needed, kMostWords);
  void* grown = std::realloc(batch.words, capacity * 8);
  if (grown == nullptr) {
    return {StatusCode::kOutOfResources, "out of memory for the batch."};
  }
  batch.words = static_cast<std::uint64_t*>(grown);
  batch.capacity = capacity;
  return {};
}

// An empty batch can move to any device.
Status MoveTo(BatchState& batch, const Backend& backend,
              std::uint64_t context) {
  const BatchDevice device = DeviceOf(backend);
  if (batch.device == device && batch.context == context) return {};
  if (batch.used != 0) {
    return {StatusCode::kInvalidArgument,
            "the batch holds launches for another device. Call Submit or Clear "
            "on the batch first, or use one batch for each device."};
  }
  if (batch.device != device) {
    Settings settings;
    if (Status status = ReadSettings(&settings); !status.ok()) return status;
    BatchEngine* engine = NewSubmitter(backend, settings);
    if (batch.engine != nullptr) batch.engine->release(batch.engine);
    batch.engine = engine;
    batch.device = device;
  }
  batch.context = context;
  return {};
}

}  // namespace

INFINI_JIT_WEAK LaunchOperation::LaunchOperation(const KernelInfo& kernel,
                                                 const Loaded& loaded)
    : Operation{
          RunLaunch,
          loaded.plain && loaded.traced == nullptr ? loaded.function : nullptr,
          loaded.variant->threads, loaded.variant->shared_bytes,
          loaded.overlaps},
      kernel(&kernel),
      loaded(&loaded),
      device(DeviceOf(kernel.backend())) {}

INFINI_JIT_WEAK Status Admit(BatchState& batch, const Loaded& loaded,
                             const Grid& grid, std::size_t words) {
  const Backend& backend = loaded.operation->kernel->backend();
  Status status = backend.CheckGrid(loaded, grid);
  if (status.ok()) status = MoveTo(batch, backend, loaded.context);
  return status.ok() ? MakeRoom(batch, words) : status;
}

INFINI_JIT_WEAK Status AddLaunch(BatchState& batch, const Loaded& loaded,
                                 const Grid& grid, Span<void*> parameters,
                                 Span<TensorMap> maps) {
  Status status =
      Admit(batch, loaded, grid, Record::WordsFor(parameters.size, maps.size));
  if (!status.ok()) return status;
  std::uint64_t* values =
      Append(batch, *loaded.operation, grid, parameters.size, maps.size);
  std::uint64_t* tail = values + parameters.size;
  const TensorMap* map = maps.begin();
  for (std::size_t i = 0; i < parameters.size; ++i) {
    std::memcpy(values + i, parameters[i], 8);
    if (map == maps.end() || parameters[i] != map) continue;
    tail[0] = i;
    std::memcpy(tail + 1, map++, sizeof(TensorMap));
    tail += Record::kMapWords;
  }
  ++batch.launches;
  return {};
}

INFINI_JIT_WEAK Status AddZeroing(BatchState& batch, const KernelInfo& kernel,
                                  std::uint64_t address, std::size_t bytes) {
  static constexpr Operation kZeroing{RunZeroing, nullptr, 0, 0, false};
  const std::uint64_t values[] = {reinterpret_cast<std::uintptr_t>(&kernel),
                                  address, bytes};
  const Backend& backend = kernel.backend();
  std::uint64_t context = 0;
  Status status = backend.CurrentOrBindContext(&context);
  if (status.ok()) status = MoveTo(batch, backend, context);
  if (status.ok()) {
    status = MakeRoom(batch, Record::WordsFor(std::size(values), 0));
  }
  if (!status.ok()) return status;
  std::memcpy(Append(batch, kZeroing, {1}, std::size(values), 0), values,
              sizeof(values));
  return {};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
