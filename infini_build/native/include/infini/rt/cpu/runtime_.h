#ifndef INFINI_RT_CPU_RUNTIME_H_
#define INFINI_RT_CPU_RUNTIME_H_

#include <infini/rt/cpu/device_.h>
#include <infini/rt/support/cpu_stream.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>

namespace infini::rt::runtime {

template <>
struct Runtime<Device::Type::kCpu> {
  using Error = support::CpuError;
  using Stream = support::CpuStream*;
  using Event = support::CpuEvent*;
  using Graph = support::CpuGraph*;
  using GraphExec = support::CpuGraphExec*;

  enum StreamCaptureMode : std::uint8_t {
    kStreamCaptureModeGlobal,
    kStreamCaptureModeThreadLocal,
    kStreamCaptureModeRelaxed,
  };
  enum MemcpyKind : std::uint8_t {
    kMemcpyHostToHost,
    kMemcpyHostToDevice,
    kMemcpyDeviceToHost,
    kMemcpyDeviceToDevice,
  };
  enum DeviceAttribute : std::uint8_t {
    kDevAttrComputeCapabilityMajor,
    kDevAttrComputeCapabilityMinor,
    kDevAttrWarpSize,
    kDevAttrMaxSharedMemoryPerBlockOptin,
  };

  static constexpr Device::Type kDeviceType = Device::Type::kCpu;
  static constexpr Error kSuccess = support::kCpuSuccess;

  static constexpr bool Validate() { return DeviceEnabled<kDeviceType>::value; }

  static const char* GetErrorString(Error error) {
    return support::ErrorText(error);
  }

  static Error SetDevice(int device) {
    return device == 0 ? kSuccess : support::kCpuErrorInvalidDevice;
  }
  static Error GetDevice(int* device) { return Give(device, 0); }
  static Error GetDeviceCount(int* count) { return Give(count, 1); }
  static Error DeviceSynchronize() { return kSuccess; }

  static Error DeviceGetAttribute(int* value, DeviceAttribute attribute,
                                  int device) {
    if (device != 0) return support::kCpuErrorInvalidDevice;
    switch (attribute) {
      case kDevAttrComputeCapabilityMajor:
      case kDevAttrComputeCapabilityMinor:
        return Give(value, 0);
      case kDevAttrWarpSize:
        return Give(value, 1);
      case kDevAttrMaxSharedMemoryPerBlockOptin:
        return Give(value, INT32_MAX);  // A kernel's tensors are on the heap.
    }
    return kInvalid;
  }

  template <typename T>
  static Error Malloc(T** pointer, std::size_t bytes) {
    if (pointer == nullptr) return kInvalid;
    // Aligned as on a GPU, so that a program picks the same variants on both.
    void* memory = nullptr;
    if (bytes != 0 && posix_memalign(&memory, 256, bytes) != 0) {
      return support::kCpuErrorOutOfMemory;
    }
    return Give(pointer, static_cast<T*>(memory));
  }
  template <typename T>
  static Error MallocHost(T** pointer, std::size_t bytes) {
    return Malloc(pointer, bytes);
  }
  template <typename T>
  static Error MallocAsync(T** pointer, std::size_t bytes, Stream /*stream*/) {
    return Malloc(pointer, bytes);
  }

  static Error Free(void* pointer) {
    std::free(pointer);
    return kSuccess;
  }
  static Error FreeHost(void* pointer) { return Free(pointer); }
  // During a capture, the graph becomes the owner of the memory, because every
  // launch of the graph uses the memory.
  static Error FreeAsync(void* pointer, Stream stream) {
    std::unique_ptr<void, Error (*)(void*)> memory(pointer, Free);
    return support::Submit(stream,
                           [memory = std::move(memory)] { return kSuccess; });
  }

  static Error MemGetInfo(std::size_t* free, std::size_t* total) {
    if (free == nullptr || total == nullptr) return kInvalid;
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    *free = page * static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES));
    *total = page * static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES));
    return kSuccess;
  }

  static Error Memcpy(void* to, const void* from, std::size_t bytes,
                      MemcpyKind kind) {
    return MemcpyAsync(to, from, bytes, kind, nullptr);
  }
  static Error MemcpyAsync(void* to, const void* from, std::size_t bytes,
                           MemcpyKind /*kind*/, Stream stream = nullptr) {
    if (bytes == 0) return kSuccess;
    if (to == nullptr || from == nullptr) return kInvalid;
    return support::Submit(stream, [=] {
      std::memmove(to, from, bytes);
      return kSuccess;
    });
  }

  static Error Memset(void* pointer, int value, std::size_t bytes) {
    return MemsetAsync(pointer, value, bytes, nullptr);
  }
  static Error MemsetAsync(void* pointer, int value, std::size_t bytes,
                           Stream stream = nullptr) {
    if (bytes == 0) return kSuccess;
    if (pointer == nullptr) return kInvalid;
    return support::Submit(stream, [=] {
      std::memset(pointer, value, bytes);
      return kSuccess;
    });
  }

  static Error StreamCreate(Stream* stream) { return Create(stream); }
  static Error StreamDestroy(Stream stream) {
    if (support::IsCapturing(stream) && stream->recording->origin == stream) {
      stream->recording->origin = nullptr;
    }
    return Destroy(stream);
  }
  // During a capture, this call fails and invalidates the capture, as it does
  // on a GPU.
  static Error StreamSynchronize(Stream stream) {
    if (!support::IsCapturing(stream)) return kSuccess;
    stream->recording->invalidated = true;
    return support::kCpuErrorCaptureUnsupported;
  }
  // A stream that waits for a captured event joins that event's capture.
  static Error StreamWaitEvent(Stream stream, Event event,
                               unsigned /*flags*/ = 0) {
    if (event == nullptr) return support::kCpuErrorInvalidHandle;
    if (!event->capturing()) return kSuccess;
    if (stream == nullptr) return support::kCpuErrorCaptureUnsupported;
    if (stream->capturing() && stream->recording != event->recording) {
      return support::kCpuErrorCaptureMerge;
    }
    stream->recording = event->recording;
    return kSuccess;
  }

  static Error EventCreate(Event* event) { return Create(event); }
  static Error EventCreateWithFlags(Event* event, unsigned flags) {
    constexpr unsigned kDisableTiming = 2;
    const Error error = Create(event);
    if (error == kSuccess) (*event)->timed = (flags & kDisableTiming) == 0;
    return error;
  }
  static Error EventRecord(Event event, Stream stream = nullptr) {
    if (event == nullptr) return support::kCpuErrorInvalidHandle;
    if (support::IsCapturing(stream)) {
      event->recording = stream->recording;
      event->nanoseconds = -1;
    } else {
      timespec now{};
      clock_gettime(CLOCK_MONOTONIC, &now);
      event->recording.reset();
      event->nanoseconds =
          (now.tv_sec * std::int64_t{1000000000}) + now.tv_nsec;
    }
    return kSuccess;
  }
  static Error EventQuery(Event event) {
    if (event == nullptr) return support::kCpuErrorInvalidHandle;
    return event->capturing() ? support::kCpuErrorCapturedEvent : kSuccess;
  }
  static Error EventSynchronize(Event event) { return EventQuery(event); }
  static Error EventDestroy(Event event) { return Destroy(event); }
  static Error EventElapsedTime(float* milliseconds, Event start, Event end) {
    for (Event event : {start, end}) {
      if (event == nullptr || !event->timed || event->nanoseconds < 0) {
        return support::kCpuErrorInvalidHandle;
      }
    }
    return Give(
        milliseconds,
        static_cast<float>(end->nanoseconds - start->nanoseconds) / 1e6F);
  }

  static Error StreamBeginCapture(Stream stream, StreamCaptureMode /*mode*/) {
    if (stream == nullptr) return support::kCpuErrorCaptureUnsupported;
    if (stream->capturing()) return support::kCpuErrorIllegalState;
    return support::Allocating([&] {
      stream->recording = std::make_shared<support::CpuRecording>();
      stream->recording->origin = stream;
      return kSuccess;
    });
  }
  static Error StreamEndCapture(Stream stream, Graph* graph) {
    if (graph == nullptr) return kInvalid;
    *graph = nullptr;
    if (!support::IsCapturing(stream)) return support::kCpuErrorIllegalState;
    if (stream->recording->origin != stream) {
      return support::kCpuErrorCaptureUnmatched;
    }
    const auto recording = std::move(stream->recording);
    recording->origin = nullptr;
    if (recording->invalidated) return support::kCpuErrorCaptureInvalidated;
    return Create(graph, recording);
  }
  static Error GraphInstantiate(GraphExec* exec, Graph graph) {
    return graph == nullptr ? kInvalid : Create(exec, graph->recording);
  }
  static Error GraphLaunch(GraphExec exec, Stream stream) {
    if (exec == nullptr) return kInvalid;
    return support::Submit(
        stream, [recording = exec->recording] { return recording->Run(); });
  }
  static Error GraphExecDestroy(GraphExec exec) { return Destroy(exec); }
  static Error GraphDestroy(Graph graph) { return Destroy(graph); }

 private:
  static constexpr Error kInvalid = support::kCpuErrorInvalidValue;

  template <typename T>
  static Error Give(T* out, T value) {
    if (out == nullptr) return kInvalid;
    *out = value;
    return kSuccess;
  }

  template <typename T, typename... Members>
  static Error Create(T** out, const Members&... members) {
    if (out == nullptr) return kInvalid;
    *out = new (std::nothrow) T{members...};
    return *out != nullptr ? kSuccess : support::kCpuErrorOutOfMemory;
  }

  template <typename T>
  static Error Destroy(T* handle) {
    if (handle == nullptr) return support::kCpuErrorInvalidHandle;
    delete handle;
    return kSuccess;
  }
};

}  // namespace infini::rt::runtime

#endif  // INFINI_RT_CPU_RUNTIME_H_
