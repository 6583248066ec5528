// One call of a kernel that has several configs, as the tuner sees it.
#ifndef INFINI_JIT_SRC_TUNING_TUNED_CALL_H_
#define INFINI_JIT_SRC_TUNING_TUNED_CALL_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/plan.h>
#include <infini/jit/status.h>

#include <algorithm>
#include <string>
#include <vector>

#include "arguments/call_text.h"
#include "backends/backend.h"
#include "support/log.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

using Configs = std::vector<const Config*>;

// A config's loaded variant, or the error that prevented loading it.
struct Attempt {
  Status status;
  Loaded loaded;
  bool unfit = false;  // True if another config may succeed.
};

// The operations that the tuner can do on the call.
class ConfigRunner {
 public:
  // Calls the caller's grid callable, if there is one.
  virtual bool GridIsEmpty(const Config* config) = 0;
  // Announces the configs that will be loaded next, in order, so that they can
  // be compiled in parallel. An empty list cancels the announcement.
  virtual void Expect(const Configs& configs) = 0;
  virtual Attempt Load(const Config* config) = 0;
  virtual Status Run(const Config* config, const Loaded& loaded) = 0;
  // Returns true if a Load had a failure that may be temporary.
  virtual bool troubled() const = 0;

  bool EveryGridIsEmpty(const Configs& configs) {
    return std::all_of(
        configs.begin(), configs.end(),
        [this](const Config* config) { return GridIsEmpty(config); });
  }

 protected:
  ~ConfigRunner() = default;
};

// The card model under which a tuning result is stored.
struct CardModel {
  // The name and a GPU's number of processors, because cards with the same name
  // can differ in that number.
  std::string full;
  std::string name;  // Only the name, which earlier releases stored.
};

inline Status AskCardModel(const Backend& backend, CardModel* model) {
  Status status = backend.Card(&model->name);
  model->full = model->name;
  std::uint64_t count = 0;
  if (status.ok() && !backend.IsHost() && backend.Processors(&count).ok()) {
    model->full += " (" + std::to_string(count) + " processors)";
  }
  return status;
}

struct TunedCall {
  const KernelInfo& kernel;
  const Request& request;
  const CallText& text;
  const Settings& settings;
  const Plan& plan;
  const std::string& target;
  CardModel card;
  std::string key;  // Triton's tuning key.

  void Log(const std::string& event) const {
    if (settings.log) Say(kernel.name, "tune [" + key + "]: " + event);
  }
};

inline Configs AllConfigs(const Plan& plan) {
  Configs configs;
  for (const Config& config : plan.configs) configs.push_back(&config);
  return configs;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_TUNED_CALL_H_
