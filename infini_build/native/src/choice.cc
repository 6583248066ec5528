#include "choice.h"

#include <atomic>
#include <set>
#include <string_view>
#include <utility>

#include "cache.h"
#include "signature.h"
#include "worker.h"

namespace infini::jit::detail {

struct Choice::Request {
  const KernelInfo& kernel;
  const Settings& settings;
  const std::string& target;
  const std::string& signature;

  std::string Name() const { return '[' + signature + "] for " + target; }
  void Log(const std::string& text) const {
    if (settings.log) Say(kernel.name, text);
  }
};

Status Choice::Make(const KernelInfo& kernel, const Settings& settings,
                    const std::string& target, const std::string& signature) {
  const std::lock_guard lock(mutex_);
  if (origin_ != nullptr) return {};
  const Request request{kernel, settings, target, signature};
  for (std::size_t i = 0; i < kernel.embedded_count; ++i) {
    const EmbeddedVariant& embedded = kernel.embedded[i];
    if (embedded.signature == signature && embedded.target == target) {
      return TakeEmbedded(request, embedded);
    }
  }
  if (kernel.compile == nullptr) {
    return TakeWeaker(request, "the launcher was built with NO_JIT.");
  }

  Status status = TakeCachedOrCompile(request);
  if (status.code() != StatusCode::kNoVariant) return status;
  Status weaker = TakeWeaker(request, status.message());
  static std::atomic<bool> warned{false};
  if (weaker.ok() && settings.compile && !warned.exchange(true)) {
    Say(kernel.name,
        "warning: using embedded variants that may be slower, since " +
            status.message());
  }
  return weaker;
}

bool Choice::Take(std::optional<Variant> variant, const char* origin) {
  if (!variant) return false;
  variant_ = std::move(*variant);
  origin_ = origin;
  return true;
}

Status Choice::TakeEmbedded(const Request& request,
                            const EmbeddedVariant& embedded) {
  const std::string_view record(request.kernel.data + embedded.offset,
                                embedded.size);
  if (Take(ParseVariant(record, request.kernel.parameter_count), "embedded"))
    return {};
  return {StatusCode::kNoVariant, "the embedded variant " + request.Name() +
                                      " is damaged. Build the program again."};
}

// Fails with kNoVariant, and the reason, if no compiler may or can be started.
Status Choice::TakeCachedOrCompile(const Request& request) {
  const KernelInfo& kernel = request.kernel;
  CacheEntry entry(kernel, request.settings, request.target, request.signature);
  if (Status status = entry.CheckDirectory(); !status.ok()) return status;
  if (Take(entry.Read(), "cached")) return {};
  if (!request.settings.compile) {
    return {StatusCode::kNoVariant, "INFINI_JIT_COMPILE is 0."};
  }
  if (!refusal_.ok()) return refusal_;
  entry.Lock();
  if (Take(entry.Read(), "cached")) return {};

  request.Log("compile " + request.Name());
  const WorkerReply reply =
      RunWorker(*kernel.compile, request.settings, request.target,
                request.signature, entry.key());
  using Outcome = WorkerReply::Outcome;
  if (reply.outcome == Outcome::kUnavailable) {
    refusal_ = {StatusCode::kNoVariant, reply.text};
    return refusal_;
  }
  if (reply.outcome != Outcome::kCompiled) {
    Status failure(StatusCode::kCompileFailed,
                   "cannot compile " + request.Name() + ".\n" + reply.text);
    // One death may be an accident, such as a lack of memory.
    if (reply.outcome == Outcome::kFailed || ++deaths_ > 1) refusal_ = failure;
    return failure;
  }
  if (!Take(ParseVariant(reply.text, kernel.parameter_count), "compiled")) {
    return {StatusCode::kCompileFailed, "the compiler's answer was damaged."};
  }
  static std::atomic<bool> warned{false};
  if (const auto why = entry.Write(reply.text);
      !why.empty() && !warned.exchange(true)) {
    Say(kernel.name,
        "warning: compiled kernels are not being cached (" + why +
            "). Set INFINI_JIT_CACHE_DIR to a writable directory.");
  }
  return {};
}

Status Choice::TakeWeaker(const Request& request, const std::string& why) {
  const KernelInfo& kernel = request.kernel;
  if (const auto* best =
          BestEmbedded(kernel, request.target, request.signature)) {
    request.Log("use the weaker [" + std::string(best->signature) +
                "] in place of " + request.Name());
    return TakeEmbedded(request, *best);
  }
  std::string message = "no variant fits this call on " + request.target +
                        ", and none can be compiled: " + why +
                        "\n  To embed it, add: SIGNATURES " +
                        QuoteForCMake(request.signature);
  std::set<std::string> targets;
  for (std::size_t i = 0; i < kernel.embedded_count; ++i) {
    targets.insert(kernel.embedded[i].target);
  }
  if (!targets.empty() && targets.count(request.target) == 0) {
    message += "\n  The embedded variants are for";
    for (const std::string& target : targets) message += ' ' + target;
    message += ". Add " + request.target + " to INFINI_ARCHITECTURES.";
  }
  return {StatusCode::kNoVariant, message};
}

}  // namespace infini::jit::detail
