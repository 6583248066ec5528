#include "tuning/timing.h"

#include <algorithm>
#include <chrono>
#include <string>

#include "tuning/buffers.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// Writing this many bytes flushes a GPU's cache, as Triton's tuner does. The
// write also keeps the GPU busy while the launch is queued, so the host's time
// is not counted.
constexpr std::size_t kFlushBytes = std::size_t{256} << 20;

}  // namespace

INFINI_JIT_WEAK Timer::~Timer() {
  for (const Buffer& buffer : buffers_) {
    if (buffer.copy != nullptr) backend_.Free(buffer.copy, request_.stream);
  }
  if (flush_ != nullptr) backend_.Free(flush_, request_.stream);
}

INFINI_JIT_WEAK Status Timer::Begin() {
  const Span<Input>& inputs = kernel_.decorators->inputs;
  for (std::size_t i = 0; i < inputs.size; ++i) {
    if (inputs[i].upkeep == Upkeep::kNothing) continue;
    const bool restore = inputs[i].upkeep == Upkeep::kRestore;
    const char* need = restore ? "tuning must restore" : "tuning must reset";
    std::size_t bytes = 0;
    if (Status status = BufferSize(kernel_, request_, i, need, &bytes);
        !status.ok()) {
      return status;
    }
    if (bytes == 0) continue;
    const std::string name = kernel_.parameters[inputs[i].argument].name;
    Buffer& buffer = buffers_.emplace_back(Buffer{
        rt::support::BitCast<void*>(request_.inputs[i].bits), bytes, nullptr});
    if (!restore) continue;
    buffer.copy = backend_.Allocate(buffer.bytes, request_.stream);
    if (buffer.copy == nullptr) {
      return {StatusCode::kOutOfResources,
              "tuning cannot allocate memory for a copy of '" + name +
                  "'. Free some memory, or set INFINI_JIT_AUTOTUNE=0."};
    }
    Status status = backend_.Copy(buffer.copy, buffer.address, buffer.bytes,
                                  request_.stream);
    if (!status.ok()) return status;
  }
  // If the card has no memory for this buffer, launches are timed without
  // flushing the cache.
  if (!backend_.IsHost()) {
    flush_ = backend_.Allocate(kFlushBytes, request_.stream);
  }
  return {};
}

INFINI_JIT_WEAK Status Timer::Time(const std::function<Status()>& launch,
                                   double* microseconds) {
  constexpr std::size_t kFewest = 4;
  constexpr std::size_t kMost = 101;
  using Clock = std::chrono::steady_clock;
  const auto enough = Clock::now() + std::chrono::milliseconds(50);
  std::vector<double> times;
  while (times.size() < kFewest ||
         (times.size() < kMost && Clock::now() < enough)) {
    Status status = Undo();
    if (status.ok() && flush_ != nullptr) {
      status = backend_.Copy(flush_, nullptr, kFlushBytes, request_.stream);
    }
    if (status.ok()) {
      status = backend_.Time(launch, request_.stream, &times.emplace_back());
    }
    if (!status.ok()) return status;
  }
  // The first launch is only a warm-up.
  std::sort(times.begin() + 1, times.end());
  *microseconds = times[times.size() / 2];
  return {};
}

// Zeroing comes last, in case the same buffer is named by both restore_value
// and reset_to_zero.
INFINI_JIT_WEAK Status Timer::Undo() const {
  for (const bool restoring : {true, false}) {
    for (const Buffer& buffer : buffers_) {
      if ((buffer.copy != nullptr) != restoring) continue;
      Status status = backend_.Copy(buffer.address, buffer.copy, buffer.bytes,
                                    request_.stream);
      if (!status.ok()) return status;
    }
  }
  return {};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
