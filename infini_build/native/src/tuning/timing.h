// Times launches on the caller's own buffers, and resets or restores the
// buffers as @triton.autotune specifies.
#ifndef INFINI_JIT_SRC_TUNING_TIMING_H_
#define INFINI_JIT_SRC_TUNING_TIMING_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "backends/backend.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class Timer {
 public:
  Timer(const KernelInfo& kernel, const Request& request)
      : kernel_(kernel), backend_(kernel.backend()), request_(request) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Saves the buffers that must be restored. If it fails, no buffer has been
  // changed.
  Status Begin();

  // Gets the median time of several launches.
  Status Time(const std::function<Status()>& launch, double* microseconds);

  // Zeroes and restores the buffers.
  Status Undo() const;

 private:
  struct Buffer {
    void* address;
    std::size_t bytes;
    void* copy;  // Null for a buffer that is reset to zero.
  };

  const KernelInfo& kernel_;
  const Backend& backend_;
  const Request& request_;
  std::vector<Buffer> buffers_;
  void* flush_ = nullptr;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_TIMING_H_
