#include "choice.h"

#include <atomic>
#include <mutex>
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
  for (const EmbeddedVariant& embedded : kernel.embedded) {
    if (embedded.signature == signature && embedded.target == target) {
      return TakeEmbedded(request, embedded);
    }
  }
  if (kernel.compile == nullptr) {
    return TakeWeaker(
        request, {StatusCode::kNoVariant, WhyNoCompiler(kernel, settings)});
  }

  Status status = TakeCachedOrCompile(request);
  if (status.code() != StatusCode::kNoVariant) return status;
  Status weaker = TakeWeaker(request, status);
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
  const BriefLock lock;
  variant_ = std::move(*variant);
  origin_ = origin;
  return true;
}

Status Choice::TakeEmbedded(const Request& request,
                            const EmbeddedVariant& embedded) {
  const std::string_view record(request.kernel.data + embedded.offset,
                                embedded.size);
  if (Take(ParseVariant(record, request.kernel.item_count), "embedded")) {
    return {};
  }
  return {StatusCode::kNoVariant, "the embedded variant " + request.Name() +
                                      " is damaged. Build the program again."};
}

// Fails with kNoVariant, and the reason, if no compiler may or can be started.
Status Choice::TakeCachedOrCompile(const Request& request) {
  const KernelInfo& kernel = request.kernel;
  CacheEntry entry(request.settings, "variant", kernel.compile->digest,
                   request.target + ' ' + request.signature);
  const auto take_cached = [&] {
    auto variant = ParseVariant(entry.Read(), kernel.item_count);
    return variant && variant->key == entry.key() &&
           Take(std::move(variant), "cached");
  };
  if (Status status = entry.CheckDirectory(); !status.ok()) return status;
  if (take_cached()) {
    entry.NoteUse();
    return {};
  }
  if (auto why = WhyNoCompiler(kernel, request.settings); !why.empty()) {
    return {StatusCode::kNoVariant, why};
  }
  if (!refusal_.ok()) return refusal_;
  entry.Lock();
  if (take_cached()) return {};

  request.Log("compile " + request.Name());
  const WorkerReply reply =
      AskWorker(*kernel.compile, request.settings, request.target,
                {"compile", request.signature, entry.key()});
  using Outcome = WorkerReply::Outcome;
  if (reply.outcome == Outcome::kUnavailable) {
    const BriefLock lock;
    refusal_ = {StatusCode::kNoVariant, reply.text};
    return refusal_;
  }
  if (reply.outcome != Outcome::kAnswered) {
    Status failure(StatusCode::kCompileFailed,
                   "cannot compile " + request.Name() + ".\n" + reply.text);
    // One death may be an accident, such as a lack of memory.
    const BriefLock lock;
    if (reply.outcome != Outcome::kDied || ++deaths_ > 1) refusal_ = failure;
    unfit_ = reply.outcome == Outcome::kUnfit;
    return failure;
  }
  if (!Take(ParseVariant(reply.text, kernel.item_count), "compiled")) {
    return {StatusCode::kCompileFailed, "the compiler's answer was damaged."};
  }
  entry.Write(kernel.name, reply.text);
  return {};
}

Status Choice::TakeWeaker(const Request& request, const Status& why) {
  const auto* best =
      BestEmbedded(request.kernel, request.target, request.signature);
  if (best == nullptr) return why;
  request.Log("use the weaker [" + std::string(best->signature) +
              "] in place of " + request.Name());
  return TakeEmbedded(request, *best);
}

}  // namespace infini::jit::detail
