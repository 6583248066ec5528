// Graph capture and stream-ordered memory. A toolkit may not support either of
// them.
#ifndef INFINI_JIT_SRC_BACKENDS_GPU_STREAMS_H_
#define INFINI_JIT_SRC_BACKENDS_GPU_STREAMS_H_

#include <cstddef>

#include "accelerator_api.h"

namespace INFINI_JIT_ACCELERATOR {

// Returns true if the toolkit does not support the call. We work around this
// error, so it is cleared, and the program does not see it later.
inline bool Lacking(RuntimeApi::Error error) {
  if (error != RuntimeApi::kNotSupported) return false;
  static_cast<void>(RuntimeApi::GetLastError());
  return true;
}

// While this guard exists, this thread's calls cannot invalidate a capture on
// another stream.
class RelaxedCapture {
 public:
  RelaxedCapture()
      : exchanged_(RuntimeApi::ThreadExchangeStreamCaptureMode(&mode_) ==
                   RuntimeApi::kSuccess) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (!exchanged_) return;
    static_cast<void>(RuntimeApi::ThreadExchangeStreamCaptureMode(&mode_));
  }

 private:
  RuntimeApi::StreamCaptureMode mode_ = RuntimeApi::kStreamCaptureModeRelaxed;
  bool exchanged_;
};

// For the default stream, the query fails while another stream is being
// captured.
inline bool IsCapturing(RuntimeApi::Stream stream) {
  RuntimeApi::StreamCaptureStatus status{};
  const auto error = RuntimeApi::StreamIsCapturing(stream, &status);
  if (error != RuntimeApi::kSuccess) return !Lacking(error);
  return status != RuntimeApi::StreamCaptureStatus{};
}

// Returns kNotSupported only during a capture, because a graph cannot own
// memory from Malloc.
inline RuntimeApi::Error AllocateOn(void** memory, std::size_t bytes,
                                    RuntimeApi::Stream stream) {
  const auto error = RuntimeApi::MallocAsync(memory, bytes, stream);
  if (!Lacking(error) || IsCapturing(stream)) return error;
  const RelaxedCapture relaxed;
  return RuntimeApi::Malloc(memory, bytes);
}

inline RuntimeApi::Error FreeOn(void* memory, RuntimeApi::Stream stream) {
  auto error = RuntimeApi::FreeAsync(memory, stream);
  if (!Lacking(error)) return error;
  const RelaxedCapture relaxed;
  error = RuntimeApi::StreamSynchronize(stream);
  return error == RuntimeApi::kSuccess ? RuntimeApi::Free(memory) : error;
}

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_GPU_STREAMS_H_
