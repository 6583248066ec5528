// The CPU's streams, events and graphs. Work finishes before the call that
// submits it returns, so every ordering rule of streams is met. During a
// capture, the work is stored instead.
#ifndef INFINI_RT_SUPPORT_CPU_STREAM_H_
#define INFINI_RT_SUPPORT_CPU_STREAM_H_

#include <cstdint>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace infini::rt::support {

// The numbers are the same as CUDA's numbers for the same errors.
enum CpuError : std::int16_t {
  kCpuSuccess = 0,
  kCpuErrorInvalidValue = 1,
  kCpuErrorOutOfMemory = 2,
  kCpuErrorInvalidDevice = 101,
  kCpuErrorInvalidImage = 200,
  kCpuErrorOperatingSystem = 304,
  kCpuErrorInvalidHandle = 400,
  kCpuErrorIllegalState = 401,
  kCpuErrorNotFound = 500,
  kCpuErrorAssert = 710,
  kCpuErrorCaptureUnsupported = 900,
  kCpuErrorCaptureInvalidated = 901,
  kCpuErrorCaptureMerge = 902,
  kCpuErrorCaptureUnmatched = 903,
  kCpuErrorCapturedEvent = 907,
};

inline const char* ErrorText(CpuError error) {
  switch (error) {
    case kCpuSuccess:
      return "no error";
    case kCpuErrorInvalidValue:
      return "an argument is not valid";
    case kCpuErrorOutOfMemory:
      return "there is not enough memory";
    case kCpuErrorInvalidDevice:
      return "there is no device with this number";
    case kCpuErrorInvalidImage:
      return "the module is not valid";
    case kCpuErrorOperatingSystem:
      return "a call to the operating system failed";
    case kCpuErrorInvalidHandle:
      return "a stream, an event or another handle is not valid";
    case kCpuErrorIllegalState:
      return "the call is not allowed in this state";
    case kCpuErrorNotFound:
      return "the name was not found";
    case kCpuErrorAssert:
      return "an assertion in a kernel failed";
    case kCpuErrorCaptureUnsupported:
      return "the call is not allowed during a capture";
    case kCpuErrorCaptureInvalidated:
      return "an earlier error has ended the capture";
    case kCpuErrorCaptureMerge:
      return "the call would join two captures";
    case kCpuErrorCaptureUnmatched:
      return "the capture did not begin on this stream";
    case kCpuErrorCapturedEvent:
      return "the event was recorded in a capture";
  }
  return "an unknown error";
}

// Source files with and without _GLIBCXX_DEBUG can share a capture, and that
// macro changes the layout of std::vector.
#if defined(_GLIBCXX_DEBUG)
template <typename T>
using PlainVector = std::_GLIBCXX_STD_C::vector<T>;
#else
template <typename T>
using PlainVector = std::vector<T>;
#endif

struct CpuNode {
  virtual ~CpuNode() = default;
  virtual CpuError Run() = 0;
};

struct CpuStream;

// The work that one capture stored, in an order that respects every dependency.
struct alignas(8) CpuRecording {
  PlainVector<std::unique_ptr<CpuNode>> nodes;
  const CpuStream* origin = nullptr;  // Null once the capture has ended.
  bool invalidated = false;

  CpuError Run() const {
    for (const auto& node : nodes) {
      if (const CpuError error = node->Run()) return error;
    }
    return kCpuSuccess;
  }
};

// Shared by the streams and events that take part in one capture.
struct CpuCaptureMember {
  std::shared_ptr<CpuRecording> recording;

  bool capturing() const { return recording && recording->origin != nullptr; }
};

struct CpuStream : CpuCaptureMember {};

struct CpuEvent : CpuCaptureMember {
  bool timed = true;
  std::int64_t nanoseconds = -1;  // Negative until the event is recorded.
};

struct CpuGraph {
  std::shared_ptr<CpuRecording> recording;
};

struct CpuGraphExec {
  std::shared_ptr<CpuRecording> recording;
};

inline bool IsCapturing(const CpuStream* stream) {
  return stream != nullptr && stream->capturing();
}

// Turns a failed allocation inside `action` into an error.
template <typename Action>
CpuError Allocating(Action action) {
#if defined(__cpp_exceptions)
  try {
    return action();
  } catch (const std::bad_alloc&) {
    return kCpuErrorOutOfMemory;
  }
#else
  return action();
#endif
}

template <typename Work>
CpuError Submit(CpuStream* stream, Work work) {
  if (!IsCapturing(stream)) return work();
  if (stream->recording->invalidated) return kCpuErrorCaptureInvalidated;

  struct Node final : CpuNode {
    explicit Node(Work&& stored) : work(std::move(stored)) {}
    CpuError Run() override { return work(); }
    Work work;
  };
  return Allocating([&] {
    stream->recording->nodes.push_back(std::make_unique<Node>(std::move(work)));
    return kCpuSuccess;
  });
}

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_CPU_STREAM_H_
