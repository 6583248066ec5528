// The parts of a Backend that need only a vendor's runtime API: memory, streams
// and events. Each platform's header derives a class named Accelerator.
#ifndef INFINI_JIT_SRC_BACKENDS_CARD_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_CARD_BACKEND_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "accelerator_api.h"
#include "backends/backend.h"
#include "backends/gpu_streams.h"
#include "support/failure.h"

namespace INFINI_JIT_ACCELERATOR {

// `action` says what the call was for. `api` says whose error `number` is.
inline Status CallFailed(std::string_view action, const std::string& text,
                         const char* api, std::int64_t number,
                         StatusCode code = StatusCode::kDeviceError) {
  return {code, "cannot " + std::string(action) + ": " + text + " (" + api +
                    " error " + std::to_string(number) + ")."};
}

inline Status RuntimeStatus(std::string_view action, RuntimeApi::Error error,
                            StatusCode code = StatusCode::kDeviceError) {
  if (error == RuntimeApi::kSuccess) return {};
  return CallFailed(action, RuntimeApi::GetErrorString(error), "runtime", error,
                    code);
}

class CardBackend : public Backend {
 public:
  bool IsHost() const final { return false; }

  int Index() const final {
    int device = 0;
    Quietly(RuntimeApi::GetDevice(&device));
    return device;
  }

  Status Memory(std::uint64_t* bytes) const final {
    const RelaxedCapture relaxed;
    std::size_t free = 0;
    std::size_t total = 0;
    const auto error = RuntimeApi::MemGetInfo(&free, &total);
    *bytes = total;
    return RuntimeStatus("read the size of the card's memory", error);
  }

  bool Capturing(void* stream) const final {
    return IsCapturing(Queue(stream));
  }

  void* Allocate(std::size_t bytes, void* stream) const final {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    const bool found = Quietly(AllocateOn(&memory, bytes, Queue(stream)));
    return found ? memory : nullptr;
  }

  void Free(void* memory, void* stream) const final {
    const RelaxedCapture relaxed;
    static_cast<void>(FreeOn(memory, Queue(stream)));
  }

  Status Copy(void* to, const void* from, std::size_t bytes,
              void* stream) const final {
    const auto error =
        from == nullptr ? RuntimeApi::MemsetAsync(to, 0, bytes, Queue(stream))
                        : RuntimeApi::MemcpyAsync(
                              to, from, bytes,
                              RuntimeApi::kMemcpyDeviceToDevice, Queue(stream));
    return RuntimeStatus("zero or restore a buffer", error);
  }

  void* Reserve(std::size_t bytes) const final {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    return Quietly(RuntimeApi::Malloc(&memory, bytes)) ? memory : nullptr;
  }

  Release Releaser() const final {
    return [](void* memory) noexcept {
      const RelaxedCapture relaxed;
      Quietly(RuntimeApi::Free(memory));
    };
  }

  Status Read(void* to, const void* from, std::size_t bytes,
              void* stream) const final {
    auto error = RuntimeApi::MemcpyAsync(
        to, from, bytes, RuntimeApi::kMemcpyDeviceToHost, Queue(stream));
    if (error == RuntimeApi::kSuccess) {
      error = RuntimeApi::StreamSynchronize(Queue(stream));
    }
    return RuntimeStatus("read a value from the device", error);
  }

  Status Time(const std::function<Status()>& launch, void* stream,
              double* microseconds) const final {
    const RelaxedCapture relaxed;
    Status status;
    Events events;
    float milliseconds = 0;
    auto error = events.RecordAround([&] { status = launch(); }, Queue(stream));
    if (error == RuntimeApi::kSuccess) {
      error = RuntimeApi::EventSynchronize(events.end);
    }
    if (error == RuntimeApi::kSuccess) {
      error =
          RuntimeApi::EventElapsedTime(&milliseconds, events.start, events.end);
    }
    events.Destroy();
    *microseconds = 1000.0 * milliseconds;
    return status.ok() ? RuntimeStatus("time the kernel", error) : status;
  }

  void MarkAround(const std::function<void()>& launch, void* stream,
                  void** before, void** after) const final {
    const RelaxedCapture relaxed;
    Events events;
    if (Quietly(events.RecordAround(launch, Queue(stream)))) {
      *before = events.start;
      *after = events.end;
    } else {
      events.Destroy();
    }
  }

  bool Reached(const Loaded& loaded, void* mark, bool wait) const final {
    if (!HasContext(loaded)) return true;
    const RelaxedCapture relaxed;
    if (!wait) return Quietly(RuntimeApi::EventQuery(EventOf(mark)));
    Quietly(RuntimeApi::EventSynchronize(EventOf(mark)));
    return true;
  }

  bool Between(const Loaded& loaded, void* first, void* second,
               double* microseconds) const final {
    const RelaxedCapture relaxed;
    float milliseconds = 0;
    const bool known = HasContext(loaded) &&
                       Quietly(RuntimeApi::EventElapsedTime(
                           &milliseconds, EventOf(first), EventOf(second)));
    *microseconds = 1000.0 * milliseconds;
    return known;
  }

  void DropMark(const Loaded& loaded, void* mark) const final {
    if (HasContext(loaded)) Quietly(RuntimeApi::EventDestroy(EventOf(mark)));
  }

 protected:
  ~CardBackend() = default;

  // Returns false if a device reset is known to have destroyed the context.
  virtual bool HasContext(const Loaded& /*loaded*/) const { return true; }

  static Status MakeDeviceCurrent(int* device) {
    auto error = RuntimeApi::GetDevice(device);
    if (error == RuntimeApi::kSuccess) error = RuntimeApi::SetDevice(*device);
    return RuntimeStatus("use the current device", error);
  }

  static Status NoScratchInCapture() {
    return {StatusCode::kUnsupported,
            "the kernel needs scratch memory, which this toolkit cannot "
            "allocate while a graph is being captured. Launch the kernel "
            "outside the capture."};
  }

  static Status DamagedVariant() {
    return {StatusCode::kNoVariant,
            "the variant for this call is damaged. Run infini-build cache "
            "clear."};
  }

  static Status TooLarge(std::int64_t needed, std::int64_t limit,
                         const std::string& unit, const char* fix) {
    return {StatusCode::kOutOfResources,
            "the kernel needs " + std::to_string(needed) + ' ' + unit +
                ", and the device allows " + std::to_string(limit) + ". " +
                fix};
  }

  static RuntimeApi::Stream Queue(void* stream) {
    return static_cast<RuntimeApi::Stream>(stream);
  }

 private:
  // Clears an error of ours, so that the program does not see it later.
  static bool Quietly(RuntimeApi::Error error) {
    if (error != RuntimeApi::kSuccess) {
      static_cast<void>(RuntimeApi::GetLastError());
    }
    return error == RuntimeApi::kSuccess;
  }

  struct Events {
    // `launch` runs even if the events cannot be made.
    RuntimeApi::Error RecordAround(const std::function<void()>& launch,
                                   RuntimeApi::Stream stream) {
      auto error = RuntimeApi::EventCreate(&start);
      if (error == RuntimeApi::kSuccess) error = RuntimeApi::EventCreate(&end);
      if (error == RuntimeApi::kSuccess) {
        error = RuntimeApi::EventRecord(start, stream);
      }
      launch();
      return error == RuntimeApi::kSuccess
                 ? RuntimeApi::EventRecord(end, stream)
                 : error;
    }

    void Destroy() const {
      if (start != nullptr) Quietly(RuntimeApi::EventDestroy(start));
      if (end != nullptr) Quietly(RuntimeApi::EventDestroy(end));
    }

    RuntimeApi::Event start = nullptr;
    RuntimeApi::Event end = nullptr;
  };

  static RuntimeApi::Event EventOf(void* mark) {
    return static_cast<RuntimeApi::Event>(mark);
  }
};

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_CARD_BACKEND_H_
