#include "tuning/timing.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// Writing this many bytes flushes a GPU's cache, as Triton's tuner does. The
// write also keeps the GPU busy while the launch is queued, so the host's time
// is not counted.
constexpr std::size_t kFlushBytes = std::size_t{256} << 20;

}  // namespace

INFINI_JIT_WEAK Timer::~Timer() {
  for (void* copy : copies_) backend_.Free(copy, request_.stream);
  if (flush_ != nullptr) backend_.Free(flush_, request_.stream);
  for (std::size_t i = 0; i < diversions_.size(); ++i) {
    request_.values[upkeep_.diverted[i]] = diversions_[i].first;
    munmap(diversions_[i].second, diversion_bytes_);
  }
}

INFINI_JIT_WEAK Status Timer::Begin() {
  Status no_memory{StatusCode::kOutOfResources,
                   "there is not enough memory for copies of the buffers that "
                   "the kernel changes. Free some memory."};
  for (const Buffer& buffer : upkeep_.restored) {
    void* copy = backend_.Allocate(buffer.span(), request_.stream);
    if (copy == nullptr) return no_memory;
    copies_.push_back(copy);
    Status status =
        backend_.Copy(copy, buffer.start(), buffer.span(), request_.stream);
    if (!status.ok()) return status;
  }
  // An output of unknown size gets as many addresses as the host has memory, on
  // both sides. Only the pages that the kernel writes take memory.
  for (const std::size_t slot : upkeep_.diverted) {
    constexpr std::uint64_t kPage = 4096;
    std::uint64_t side = 0;
    if (Status status = backend_.Memory(&side); !status.ok()) return status;
    side -= side % kPage;
    diversion_bytes_ = 2 * side;
    void* memory = mmap(nullptr, diversion_bytes_, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return no_memory;
    std::uint64_t& address = request_.values[slot];
    diversions_.emplace_back(address, memory);
    address =
        reinterpret_cast<std::uintptr_t>(memory) + side + (address % kPage);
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

// Zeroing comes last, in case a buffer to reset overlaps one to restore.
INFINI_JIT_WEAK Status Timer::Undo() const {
  Status status;
  const auto fill = [&](const Buffer& buffer, const void* from) {
    if (!status.ok()) return;
    status =
        backend_.Copy(buffer.start(), from, buffer.span(), request_.stream);
  };
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    fill(upkeep_.restored[i], copies_[i]);
  }
  for (const Buffer& buffer : upkeep_.reset) fill(buffer, nullptr);
  return status;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
