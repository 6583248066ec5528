// Writes the file that INFINI_JIT_TRACE names, in Chrome's trace format.
#ifndef INFINI_JIT_SRC_SUPPORT_TRACE_FILE_H_
#define INFINI_JIT_SRC_SUPPORT_TRACE_FILE_H_

#include <infini/jit/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// In microseconds, on a clock that all of a machine's processes share.
double TraceClock();

// The calling thread's row in the trace.
std::int64_t ThreadTrack();

// Each function returns one event. `arguments` are the members of a JSON
// object.
std::string SpanEvent(const char* category, std::string_view name,
                      std::int64_t track, double start, double duration,
                      const std::string& arguments);
std::string TrackNameEvent(std::int64_t track, std::string_view name);

// Afterwards the file is complete JSON. Other processes may add to the same
// file. If `events` is empty, this function only checks that the file can be
// written.
Status AddToTrace(const std::string& path, const std::string& events);

// An event that lasts as long as this object. If `path` is empty, nothing is
// written.
class TraceSpan {
 public:
  TraceSpan(const std::string& path, const char* category, const char* kernel,
            std::string detail)
      : path_(path),
        category_(category),
        kernel_(kernel),
        detail_(std::move(detail)) {}
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan();

 private:
  const std::string& path_;
  const char* category_;
  const char* kernel_;
  std::string detail_;
  double start_ = TraceClock();
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_SUPPORT_TRACE_FILE_H_
