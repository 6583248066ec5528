// The caller's buffers that tuning, or a config's pre_hook, writes.
#ifndef INFINI_JIT_SRC_TUNING_BUFFERS_H_
#define INFINI_JIT_SRC_TUNING_BUFFERS_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/status.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct Buffer {
  std::uint64_t address = 0;
  std::size_t extent = kEmpty;  // The `bytes` of a Value.

  bool empty() const { return (extent & kEmpty) != 0; }
  std::size_t span() const { return extent & kSpanMask; }
  void* start() const { return rt::support::BitCast<void*>(address); }

  // Returns null if we may write the whole span. Otherwise returns the reason
  // and the fix, as the end of a sentence.
  const char* WhyNotWritable() const {
    if ((extent & kStrided) != 0) {
      return "that tensor is not contiguous. Pass a contiguous tensor.";
    }
    return empty() || span() != 0
               ? nullptr
               : "the size of that buffer is unknown. Pass the argument as "
                 "infini::jit::Pointer{address, dtype, bytes}, with a null "
                 "address if the tensor is empty.";
  }
};

// Returns the buffer of an ordinary argument, or of a heuristic's result. None
// and a null address are empty. Any other value has an unknown size.
Buffer BufferAt(const KernelInfo& kernel, const Request& request,
                std::size_t slot);

// Does the work of the config's pre_hook.
Status ZeroBuffers(const KernelInfo& kernel, const Request& request,
                   const Config& config);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_BUFFERS_H_
