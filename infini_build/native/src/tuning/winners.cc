#include "tuning/winners.h"

#include <algorithm>
#include <ctime>

#include "storage/cache_file.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

std::string EntryName(const TunedCall& call, const std::string& card) {
  return call.target + " [" + card + "] " + call.key;
}

// If `card` is null, a winner for any card matches.
const Config* WinnerOf(const TunedCall& call, const std::string* card) {
  for (const Winner& winner : call.plan.winners) {
    if (winner.key == call.key && (card == nullptr || winner.card == *card)) {
      return &call.plan.configs[winner.config];
    }
  }
  return nullptr;
}

std::string_view WithoutDigest(std::string_view key) {
  return key.substr(std::min(key.find(' '), key.size()));
}

}  // namespace

INFINI_JIT_WEAK const Config* RecordedWinner(const TunedCall& call,
                                             Cards cards) {
  if (call.plan.target != call.target) return nullptr;
  if (cards == Cards::kAnyModel) return WinnerOf(call, nullptr);
  const Config* exact = WinnerOf(call, &call.card.full);
  return exact != nullptr ? exact : WinnerOf(call, &call.card.name);
}

INFINI_JIT_WEAK CachedWinner::CachedWinner(const TunedCall& call)
    : call_(call),
      entry_(call.settings, kTuningFile, call.kernel.decorators->digest,
             EntryName(call, call.card.full)),
      entry_by_name_(call.settings, kTuningFile, call.kernel.decorators->digest,
                     EntryName(call, call.card.name)),
      first_releases_entry_(call.settings, kTuningFile,
                            call.kernel.decorators->first_releases_digest,
                            EntryName(call, call.card.name)) {}

INFINI_JIT_WEAK CachedWinner::Result CachedWinner::Read() const {
  for (const CacheEntry* entry :
       {&entry_, &entry_by_name_, &first_releases_entry_}) {
    const std::string text = entry->Read();
    auto file = ParseCacheFile(kTuningFile, text);
    if (!file || file->fields["key"] != entry->key()) continue;
    return {ConfigNamed(call_.plan, file->fields["config"]),
            std::string(file->fields["pruned_for"])};
  }
  return call_.kernel.decorators->has_new_digest ? Migrate() : Result{};
}

// Takes over the second release's latest result for this launcher and tuning
// key. That happens only once, so an edited kernel is still timed again.
INFINI_JIT_WEAK CachedWinner::Result CachedWinner::Migrate() const {
  Result result;
  std::time_t latest = 0;
  for (const auto& [path, status] : ListCache(call_.settings, {kTuningFile})) {
    const std::string text = File::Open(path, O_RDONLY).ReadAll();
    auto file = ParseCacheFile(kTuningFile, text);
    if (!file || file->fields["kernel"] != call_.kernel.name ||
        WithoutDigest(file->fields["key"]) != WithoutDigest(entry_.key())) {
      continue;
    }
    if (file->fields.count("digest_version") != 0) return {};
    if (status.st_mtime >= latest) {
      latest = status.st_mtime;
      result = {ConfigNamed(call_.plan, file->fields["config"]),
                std::string(file->fields["pruned_for"])};
    }
  }
  if (result.config != nullptr) Write(result);
  return result;
}

INFINI_JIT_WEAK void CachedWinner::Write(const Result& result) const {
  std::string lines = std::string("kernel ") + call_.kernel.name + "\nkey " +
                      entry_.key() + "\nconfig " + result.config->name +
                      "\ndigest_version 3\n";
  if (!result.pruner_inputs.empty()) {
    lines += "pruned_for " + result.pruner_inputs + '\n';
  }
  entry_.Write(call_.kernel.name, FormatCacheFile(kTuningFile, lines));
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
