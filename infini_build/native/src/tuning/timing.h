// Times launches on the caller's own buffers, and undoes what they write.
#ifndef INFINI_JIT_SRC_TUNING_TIMING_H_
#define INFINI_JIT_SRC_TUNING_TIMING_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "backends/backend.h"
#include "tuning/upkeep.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class Timer {
 public:
  Timer(const Backend& backend, const Request& request, const Upkeep& upkeep)
      : backend_(backend), request_(request), upkeep_(upkeep) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Saves the buffers that must be restored. If there is not enough memory, the
  // error is kOutOfResources. No buffer has been changed after a failure.
  Status Begin();

  // Gets the median time of several launches.
  Status Time(const std::function<Status()>& launch, double* microseconds);

  // Zeroes and restores the buffers.
  Status Undo() const;

 private:
  const Backend& backend_;
  const Request& request_;
  const Upkeep& upkeep_;
  std::vector<void*> copies_;  // Of upkeep_.restored.
  // For upkeep_.diverted: the caller's address, and the memory that replaces
  // it.
  std::vector<std::pair<std::uint64_t, void*>> diversions_;
  std::uint64_t diversion_bytes_ = 0;
  void* flush_ = nullptr;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_TIMING_H_
