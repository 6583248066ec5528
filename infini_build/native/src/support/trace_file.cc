#include "support/trace_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <new>

#include "support/locks.h"
#include "support/posix.h"
#include "support/text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// printf would use the locale's decimal point.
std::string Microseconds(double time) {
  const auto nanoseconds = static_cast<std::int64_t>(std::max(time, 0.0) * 1e3);
  return std::to_string(nanoseconds / 1000) + '.' +
         std::to_string(1000 + (nanoseconds % 1000)).substr(1);
}

std::string EventStart(const char* phase, std::int64_t track) {
  return std::string(",\n{\"ph\": \"") + phase + R"(", "pid": )" +
         std::to_string(getpid()) + R"(, "tid": )" + std::to_string(track);
}

}  // namespace

INFINI_JIT_WEAK double TraceClock() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

INFINI_JIT_WEAK std::int64_t ThreadTrack() { return syscall(SYS_gettid); }

INFINI_JIT_WEAK std::string SpanEvent(const char* category,
                                      std::string_view name, std::int64_t track,
                                      double start, double duration,
                                      const std::string& arguments) {
  return EventStart("X", track) + R"(, "cat": ")" + category +
         R"(", "name": )" + JsonString(name) + R"(, "ts": )" +
         Microseconds(start) + R"(, "dur": )" + Microseconds(duration) +
         R"(, "args": {)" + arguments + "}}";
}

INFINI_JIT_WEAK std::string TrackNameEvent(std::int64_t track,
                                           std::string_view name) {
  return EventStart("M", track) +
         R"(, "name": "thread_name", "args": {"name": )" + JsonString(name) +
         "}}";
}

INFINI_JIT_WEAK Status AddToTrace(const std::string& path,
                                  const std::string& events) {
  constexpr std::string_view kStart =
      R"([{"ph": "M", "name": "infini-jit-trace", "args": {"version": 1}})";
  constexpr std::string_view kEnd = "\n]\n";
  const auto refusal = [&](const std::string& why) {
    return Status(StatusCode::kBadEnvironment,
                  "cannot trace to " + path + ": " + why +
                      ". Set INFINI_JIT_TRACE to another file.");
  };
  static Mutex mutex;
  const std::lock_guard lock(mutex);
  const File file = File::Open(path, O_RDWR | O_CREAT, 0666);
  struct stat facts{};
  if (file.valid()) file.Lock(std::chrono::minutes(1));
  if (!file.valid() || fstat(file.get(), &facts) != 0) {
    return refusal(ErrorText(errno));
  }
  std::string start(kStart);
  off_t place = 0;
  if (facts.st_size != 0) {
    place = facts.st_size - static_cast<off_t>(kEnd.size());
    if (pread(file.get(), start.data(), start.size(), 0) !=
            static_cast<ssize_t>(start.size()) ||
        start != kStart || file.ReadAll(place) != kEnd) {
      return refusal(
          "the file exists, but it is not a complete trace in this format "
          "version");
    }
    start.clear();
  }
  lseek(file.get(), place, SEEK_SET);
  const int error = file.WriteAll(start + events + std::string(kEnd));
  if (error == 0) return {};
  // Remove a partly written event, which would make the earlier events
  // unreadable.
  [[maybe_unused]] const int cut = ftruncate(file.get(), place);
  if (place != 0 && lseek(file.get(), place, SEEK_SET) == place) {
    file.WriteAll(kEnd);
  }
  return refusal(ErrorText(error));
}

INFINI_JIT_WEAK TraceSpan::~TraceSpan() {
  if (path_.empty()) return;
  try {
    // If the file cannot be written, the launch that follows reports the error.
    static_cast<void>(AddToTrace(
        path_, SpanEvent(category_, std::string(category_) + ' ' + kernel_,
                         ThreadTrack(), start_, TraceClock() - start_,
                         R"("for": )" + JsonString(detail_))));
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
