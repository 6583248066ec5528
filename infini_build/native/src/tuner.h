// Chooses a config for one call, as @triton.autotune does.
#ifndef INFINI_JIT_SRC_TUNER_H_
#define INFINI_JIT_SRC_TUNER_H_

#include <infini/jit/detail/plan.h>
#include <infini/jit/status.h>

#include <string>
#include <string_view>
#include <vector>

#include "cache.h"
#include "miss.h"

namespace infini::jit::detail {

class Tuner {
 public:
  // Unless `launching`, it loads what it would time, and times nothing.
  Tuner(Miss& miss, bool launching);

  Status Choose(const Config** config);

  // Whether later calls should keep to the choice.
  bool settled() const { return settled_; }

 private:
  struct Candidate {
    const Config* config;
    Loaded loaded;
  };

  Status ChooseLocked(const Config*& known);
  const Config* Named(std::string_view name) const;
  // The recorded winner for this key: on this card model, or on any.
  const Config* Recorded(bool any_card) const;
  const Config* Cached(const CacheEntry& entry) const;
  Status Prune(std::vector<const Config*>* configs) const;
  Status LoadUsable(const std::vector<const Config*>& configs);
  Status Time();
  // Takes a config unless it cannot run this call. `origin` is for the log.
  bool Take(const Config* config, const char* origin);
  void Log(const std::string& text) const;

  Miss& miss_;
  const Plan& plan_;
  const bool launching_;
  const bool timing_;
  const NamedItems key_;
  const std::string key_text_;
  std::string card_;
  std::vector<Candidate> usable_;
  const Config* chosen_ = nullptr;
  bool settled_ = true;
  // A config was passed over only because no compiler could be started.
  bool partial_ = false;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_TUNER_H_
