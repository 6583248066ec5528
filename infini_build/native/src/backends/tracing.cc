#include "backends/tracing.h"

#include <infini/rt/support/thread_state.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "support/locks.h"
#include "support/log.h"
#include "support/text.h"
#include "support/trace_file.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

struct Launched {
  const Backend* backend;
  Loaded loaded;
  Grid grid;
  void* stream;
  std::int64_t thread;
  double called;
  double returned;
  // Both marks are null on the host, where the work is done when the call
  // returns. They are also null during a capture, where nothing runs yet.
  void* before;
  void* after;
};

// Launches wait here until the device has run them, so tracing never waits for
// the device while the program runs.
class Tracer {
 public:
  Status Add(const Launched& launch) {
    constexpr double kLongestDelay = 100'000;
    const std::lock_guard lock(mutex_);
    ForgetParentsLaunches();
    waiting_.push_back(launch);
    if (launch.returned - written_ < kLongestDelay) return {};
    return Write(/*wait=*/false);
  }

  void Finish() {
    const std::lock_guard lock(mutex_);
    ForgetParentsLaunches();
    if (const Status status = Write(/*wait=*/true); !status.ok()) {
      Say("trace", "warning: " + status.message());
    }
    for (const auto& named : tracks_) {
      Drop(named.second.last, named.second.last.after);
    }
    tracks_.clear();
  }

 private:
  // The row of one stream in the trace.
  struct Track {
    std::int64_t number;
    Launched last;
    double end;  // When `last` ended on the device, by the host's clock.
  };

  void ForgetParentsLaunches() {
    if (std::exchange(process_, getpid()) == process_) return;
    waiting_.clear();
    tracks_.clear();
  }

  static void Drop(const Launched& launch, void* mark) {
    if (mark != nullptr) launch.backend->DropMark(launch.loaded, mark);
  }

  Status Write(bool wait) {
    std::map<std::string, std::string> events;  // By file.
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Launched& launch = waiting_.front();
      if (launch.after != nullptr &&
          !launch.backend->Reached(launch.loaded, launch.after, wait)) {
        break;
      }
      Describe(launch, &events[launch.loaded.traced->path]);
    }
    Status status;
    for (const auto& named : events) {
      if (status.ok()) status = AddToTrace(named.first, named.second);
    }
    written_ = TraceClock();
    return status;
  }

  void Describe(const Launched& launch, std::string* events) {
    const Backend& backend = *launch.backend;
    const char* name = launch.loaded.traced->kernel;
    const Grid& grid = launch.grid;
    const std::string facts =
        R"("signature": )" + JsonString(launch.loaded.variant->signature) +
        R"(, "grid": [)" + std::to_string(grid.x) + ", " +
        std::to_string(grid.y) + ", " + std::to_string(grid.z) + ']';
    *events +=
        SpanEvent(backend.IsHost() ? "kernel" : "launch", name, launch.thread,
                  launch.called, launch.returned - launch.called, facts);
    double duration = 0;
    const bool timed =
        launch.after != nullptr &&
        backend.Between(launch.loaded, launch.before, launch.after, &duration);
    if (timed) {
      Track& track = TrackOf(launch, events);
      // The device's clock measures only differences. The launch started `gap`
      // after the previous launch ended, but not before it was called.
      double gap = 0;
      if (track.last.after != nullptr) {
        backend.Between(launch.loaded, track.last.after, launch.before, &gap);
      }
      constexpr double kRounding = 0.002;
      const double start =
          std::max(track.end + std::max(gap, kRounding), launch.called);
      *events +=
          SpanEvent("kernel", name, track.number, start, duration, facts);
      Drop(track.last, track.last.after);
      track = {track.number, launch, start + duration};
    } else {
      Drop(launch, launch.after);
    }
    Drop(launch, launch.before);
  }

  Track& TrackOf(const Launched& launch, std::string* events) {
    const std::pair key{launch.loaded.context, launch.stream};
    if (const auto found = tracks_.find(key); found != tracks_.end()) {
      return found->second;
    }
    // This number is above every thread's id. Each copy of the runtime computes
    // the same number.
    const auto handle = reinterpret_cast<std::uintptr_t>(launch.stream);
    const auto number = static_cast<std::int64_t>(
        (1 << 30) + (((handle / 8) + (key.first * 1'000'003)) % (1 << 30)));
    *events += TrackNameEvent(
        number, "Context " + std::to_string(key.first) + ", " +
                    (handle == 0 ? "default stream"
                                 : "stream " + std::to_string(handle)));
    Track track{number, launch, 0};
    track.last.after = nullptr;
    return tracks_.emplace(key, track).first->second;
  }

  Mutex mutex_;
  pid_t process_ = getpid();
  double written_ = 0;
  std::list<Launched> waiting_;
  std::map<std::pair<std::uint64_t, void*>, Track> tracks_;
};

// Not destroyed at exit, because another thread may still be launching.
Tracer* tracer = nullptr;

Tracer& TheTracer() {
  const BriefLock lock;
  if (tracer == nullptr) {
    tracer = new Tracer;
    // The driver has already started, so this handler runs before the driver
    // shuts down.
    std::atexit([] {
      const rt::support::NoCancellation until_written;
      if (tracer != nullptr) tracer->Finish();
    });
  }
  return *tracer;
}

}  // namespace

INFINI_JIT_WEAK Status LaunchTraced(const Backend& backend,
                                    const Loaded& loaded, const Grid& grid,
                                    void* stream, void** parameters,
                                    std::size_t count) {
  const rt::support::NoCancellation until_traced;
  const bool timed = !backend.IsHost() && !backend.Capturing(stream);
  Launched launch{&backend,     loaded, grid,    stream, ThreadTrack(),
                  TraceClock(), 0,      nullptr, nullptr};
  Status status;
  const auto submit = [&] {
    status = backend.Launch(loaded, grid, stream, parameters, count);
  };
  if (timed) {
    backend.MarkAround(submit, stream, &launch.before, &launch.after);
  } else {
    submit();
  }
  launch.returned = TraceClock();
  const Status traced = TheTracer().Add(launch);
  // The kernel has already been launched, so a tracing error must not fail the
  // call.
  static std::atomic<bool> warned{false};
  if (!traced.ok() && !warned.exchange(true)) {
    Say(loaded.traced->kernel, "warning: " + traced.message());
  }
  return status;
}

INFINI_JIT_WEAK void FreeTracer() {
  if (tracer != nullptr) tracer->Finish();
  delete std::exchange(tracer, nullptr);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
