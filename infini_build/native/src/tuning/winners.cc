#include "tuning/winners.h"

#include <algorithm>
#include <ctime>

#include "storage/cache_file.h"
#include "tuning/pruner.h"
#include "variants/signature.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

std::string EntryName(const TunedCall& call, const std::string& card) {
  return call.target + " [" + card + "] " + call.key;
}

// If `card` is null, a winner for any card matches.
StoredWinner WinnerOf(const TunedCall& call, const std::string* card) {
  StoredWinner found;
  for (const Winner& winner : call.plan.winners) {
    if (winner.key == call.key && (card == nullptr || winner.card == *card)) {
      found = {winner.config,
               winner.kept_if && HasInputs(call, winner.kept_if)};
      if (found.vetted) break;
    }
  }
  return found;
}

std::string_view WithoutDigest(std::string_view key) {
  return key.substr(std::min(key.find(' '), key.size()));
}

}  // namespace

INFINI_JIT_WEAK StoredWinner RecordedWinner(const TunedCall& call,
                                            Cards cards) {
  if (call.plan.target != call.target) return {};
  if (cards == Cards::kAnyModel) return WinnerOf(call, nullptr);
  StoredWinner exact = WinnerOf(call, &call.card.full);
  return !exact.line.empty() ? exact : WinnerOf(call, &call.card.name);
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

INFINI_JIT_WEAK StoredWinner CachedWinner::Read() const {
  for (const CacheEntry* entry :
       {&entry_, &entry_by_name_, &first_releases_entry_}) {
    const std::string text = entry->Read();
    auto file = ParseCacheFile(kTuningFile, text);
    if (!file || file->fields["key"] != entry->key()) continue;
    auto& fields = file->fields;
    if (call_.plan.pruner != nullptr && fields["pruner"] == call_.plan.pruner &&
        fields["pruned_for"] == JoinItems(PrunerInputs(call_))) {
      return {std::string(fields["kept"]), /*vetted=*/true};
    }
    return {std::string(fields["config"])};
  }
  return call_.kernel.decorators->has_new_digest ? Migrate() : StoredWinner{};
}

// Takes over the second release's latest result for this launcher and tuning
// key. That happens only once, so an edited kernel is still timed again.
INFINI_JIT_WEAK StoredWinner CachedWinner::Migrate() const {
  StoredWinner result;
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
      result.line = file->fields["config"];
    }
  }
  if (!result.line.empty()) Write(result);
  return result;
}

INFINI_JIT_WEAK void CachedWinner::Write(const StoredWinner& winner) const {
  std::string lines = std::string("kernel ") + call_.kernel.name + "\nkey " +
                      entry_.key() + "\nconfig " +
                      std::string(NameIn(winner.line)) + "\ndigest_version 3\n";
  if (winner.vetted && call_.plan.pruner != nullptr) {
    lines += std::string("pruner ") + call_.plan.pruner + "\npruned_for " +
             JoinItems(PrunerInputs(call_)) + "\nkept " + winner.line + '\n';
  }
  entry_.Write(call_.kernel.name, FormatCacheFile(kTuningFile, lines));
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
