#include "variants/variant_provider.h"

#include <infini/rt/support/cpu_cores.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "runtime_tables.h"
#include "storage/cache.h"
#include "support/log.h"
#include "support/trace_file.h"
#include "variants/signature.h"
#include "variants/worker_client.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct VariantProvider::Wanted {
  const KernelInfo& kernel;
  const Settings& settings;
  const std::string& target;
  const std::string& signature;
  const std::vector<std::string>& following;

  const EmbeddedVariant* Embedded() const {
    for (const EmbeddedVariant& embedded : kernel.embedded) {
      if (embedded.signature == signature && embedded.target == target) {
        return &embedded;
      }
    }
    return nullptr;
  }

  // Only a real compile writes the files for INFINI_JIT_DUMP_DIR.
  bool SkipsCache() const {
    return settings.compile && !settings.dump_directory.empty();
  }

  CacheEntry Entry(const std::string& any_signature) const {
    return {settings, kVariantFile, kernel.compile->digest,
            target + ' ' + any_signature};
  }

  // Tells the worker which variants will be requested next.
  std::string Ahead() const {
    if (following.empty()) return "";
    using namespace rt::support;  // NOLINT(google-build-using-namespace)
    std::string lines =
        std::to_string(settings.compile_jobs != 0
                           ? settings.compile_jobs
                           : std::min(UsefulThreads(ProcessCores(), CpuQuota()),
                                      kMostCompilers));
    for (const std::string& next : following) {
      lines.append("\n").append(next).append("\n").append(Entry(next).key());
    }
    return lines;
  }

  std::string Name() const { return '[' + signature + "] for " + target; }
  void Log(const std::string& text) const {
    if (settings.log) Say(kernel.name, text);
  }
};

INFINI_JIT_WEAK void WarnOfWeakerVariants(const KernelInfo& kernel,
                                          const Status& why) {
  static std::atomic<bool> warned{false};
  if (warned.exchange(true)) return;
  Say(kernel.name,
      "warning: using embedded variants that have fewer hints and may be "
      "slower, because " +
          why.message());
}

INFINI_JIT_WEAK void WarnOfNoHints(const KernelInfo& kernel,
                                   const std::string& signature) {
  static std::set<const KernelInfo*>* warned = nullptr;
  if (CountHints(kernel, signature) == 0) return;
  {
    const BriefLock lock;
    if (warned == nullptr) warned = new std::set<const KernelInfo*>;
    if (!warned->insert(&kernel).second) return;
  }
  Say(kernel.name,
      "warning: this call runs the variant with no hints, which may be many "
      "times slower. To embed the call's own variant, record it, or add: "
      "SIGNATURES " +
          QuoteForCMake(signature));
}

INFINI_JIT_WEAK Status VariantProvider::Provide(
    const KernelInfo& kernel, const Settings& settings,
    const std::string& target, const std::string& signature,
    const std::vector<std::string>& following, bool* passing) {
  const std::lock_guard lock(mutex_);
  if (origin_ != nullptr) return {};
  const Wanted wanted{kernel, settings, target, signature, following};
  if (const EmbeddedVariant* embedded = wanted.Embedded()) {
    return TakeEmbedded(wanted, *embedded);
  }
  if (kernel.compile == nullptr) {
    return TakeWeaker(
        wanted, {StatusCode::kNoVariant, WhyNoCompiler(kernel, settings)});
  }

  Status status = TakeCachedOrCompile(wanted, passing);
  if (status.code() != StatusCode::kNoVariant) return status;
  // A program that has an embedded variant with fewer hints must not start
  // Python at every launch.
  constexpr int kMostTroubledWorkers = 8;
  if (*passing && troubled_workers_ < kMostTroubledWorkers) return status;
  Status weaker = TakeWeaker(wanted, status);
  if (weaker.ok() && settings.compile) WarnOfWeakerVariants(kernel, status);
  return weaker;
}

INFINI_JIT_WEAK bool VariantProvider::NeedsCompiler(
    const KernelInfo& kernel, const Settings& settings,
    const std::string& target, const std::string& signature) {
  const std::lock_guard lock(mutex_);
  const Wanted wanted{kernel, settings, target, signature, {}};
  return origin_ == nullptr && refusal_.ok() && wanted.Embedded() == nullptr &&
         WhyNoCompiler(kernel, settings).empty() &&
         (wanted.SkipsCache() || wanted.Entry(signature).Read().empty());
}

INFINI_JIT_WEAK bool VariantProvider::Take(std::optional<Variant> variant,
                                           const char* origin) {
  if (!variant) return false;
  const BriefLock lock;
  variant_ = std::move(*variant);
  origin_ = origin;
  return true;
}

INFINI_JIT_WEAK Status VariantProvider::TakeEmbedded(
    const Wanted& wanted, const EmbeddedVariant& embedded) {
  std::string record(wanted.kernel.data + embedded.offset, embedded.size);
  // See swap_slashes, in cache_file.py.
  for (char& c : record) {
    if (c == '/' || c == '\\') c = c == '/' ? '\\' : '/';
  }
  if (Take(ParseVariant(record, wanted.kernel.item_count), "embedded")) {
    return {};
  }
  return {StatusCode::kNoVariant, "the embedded variant " + wanted.Name() +
                                      " is damaged. Build the program again."};
}

// If compiling is turned off or no compiler can be started, returns kNoVariant
// with the reason.
INFINI_JIT_WEAK Status
VariantProvider::TakeCachedOrCompile(const Wanted& wanted, bool* passing) {
  const KernelInfo& kernel = wanted.kernel;
  CacheEntry entry = wanted.Entry(wanted.signature);
  int error = 0;
  const auto take_cached = [&] {
    if (wanted.SkipsCache()) return false;
    auto variant = ParseVariant(entry.Read(&error), kernel.item_count);
    return variant && variant->key == entry.key() &&
           Take(std::move(variant), "cached");
  };
  if (Status status = entry.CheckDirectory(); !status.ok()) return status;
  if (take_cached()) {
    entry.NoteUse();
    return {};
  }
  if (IsShortage(error)) {
    *passing = true;
    return {StatusCode::kNoVariant,
            "cannot read the kernel cache: " + ErrorText(error) + '.'};
  }
  if (auto why = WhyNoCompiler(kernel, wanted.settings); !why.empty()) {
    return {StatusCode::kNoVariant, why};
  }
  if (!refusal_.ok()) return refusal_;
  entry.Lock();
  if (take_cached()) return {};

  wanted.Log("compile " + wanted.Name());
  const TraceSpan span(wanted.settings.trace, "compile", kernel.name,
                       wanted.Name());
  const WorkerReply reply = AskWorker(
      *kernel.compile, wanted.settings, wanted.target,
      {protocol::kCompile, wanted.signature, entry.key(), wanted.Ahead()});
  using Outcome = WorkerReply::Outcome;
  if (reply.outcome == Outcome::kUnavailable || reply.passing()) {
    *passing = reply.passing();
    if (reply.outcome == Outcome::kTrouble) ++troubled_workers_;
    return {StatusCode::kNoVariant, reply.text};
  }
  if (reply.outcome != Outcome::kAnswered) {
    Status failure(StatusCode::kCompileFailed,
                   "cannot compile " + wanted.Name() + ".\n" + reply.text);
    const BriefLock lock;
    if (reply.outcome != Outcome::kBroken) refusal_ = failure;
    unfit_ = reply.outcome == Outcome::kUnfit;
    return failure;
  }
  if (!Take(ParseVariant(reply.text, kernel.item_count), "compiled")) {
    return {StatusCode::kCompileFailed,
            "the compiler returned a damaged variant."};
  }
  entry.Write(kernel.name, reply.text);
  return {};
}

INFINI_JIT_WEAK Status VariantProvider::TakeWeaker(const Wanted& wanted,
                                                   const Status& why) {
  const auto* best =
      BestEmbedded(wanted.kernel, wanted.target, wanted.signature);
  if (best == nullptr) return why;
  wanted.Log("use the weaker [" + std::string(best->signature) +
             "] in place of " + wanted.Name());
  if (wanted.kernel.compile == nullptr &&
      CountHints(wanted.kernel, best->signature) == 0) {
    WarnOfNoHints(wanted.kernel, wanted.signature);
  }
  return TakeEmbedded(wanted, *best);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
