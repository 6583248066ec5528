// The slow path handles a call whose launch key has no entry in the table yet.
#ifndef INFINI_JIT_SRC_LAUNCH_SLOW_PATH_H_
#define INFINI_JIT_SRC_LAUNCH_SLOW_PATH_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/detail/plan.h>
#include <infini/rt/support/thread_state.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arguments/call_text.h"
#include "launch/kernel_state.h"
#include "storage/cache.h"
#include "support/settings.h"
#include "tuning/tuner.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class SlowPath final : private ConfigRunner {
 public:
  SlowPath(Kernel& kernel, const Request& request)
      : kernel_(kernel.info),
        backend_(kernel.info.backend()),
        state_(KernelState::Of(kernel)),
        request_(request),
        text_(kernel.info, request) {}

  Status Launch();
  Status Prepare(VariantInfo* info);

 private:
  // The values that depend on one config.
  struct Configured {
    const Value* tuned = nullptr;  // The config's constants.
    std::vector<std::uint64_t> late_key;
  };

  // The config and the variant that are ready for this call. `loaded` has no
  // variant if the grid is empty.
  struct Resolved {
    const Config* config = nullptr;
    Loaded loaded;
  };

  // Checks the arguments, and computes the values that do not depend on the
  // config.
  Status ReadArguments();
  Status FindDevice();
  Status PublishPlan();
  bool HasNothingToLaunch();
  Status Resolve(Purpose purpose, Resolved* resolved);
  Status DecideConfig(Purpose purpose, Decision* decision);
  void Publish(const Resolved& resolved);

  // Runs the heuristics that read `config`. In the request, their results
  // replace the results for the previous config. text_ and the kernel read the
  // results from there.
  Configured SwitchTo(const Config* config);

  // `config` is null for a kernel that has no configs.
  bool GridIsEmpty(const Config* config) override;
  void Expect(const Configs& configs) override;
  Attempt Load(const Config* config) override;
  Status Run(const Config* config, const Loaded& loaded) override;
  bool troubled() const override { return troubled_; }

  Attempt LoadVariant(const std::string& signature, bool* passing);

  // Returns an error that shows how to embed the call's variant. If `config` is
  // null, the signature in the error is valid for every config.
  Status NoVariant(const Status& why, const Config* config) const;

  bool has_configs() const {
    return plan_ != nullptr && plan_->configs.size != 0;
  }
  // If this is true, an empty grid is believed only after a variant has loaded.
  bool is_plan_doubtful() const {
    return plan_ != nullptr && kernel_.decorators->depends_on_target &&
           plan_->target != target_;
  }
  bool has_late_heuristics() const {
    return plan_ != nullptr && plan_->late != nullptr;
  }

  const rt::support::NoCancellation no_cancellation_;
  const rt::support::DefaultFloatMode float_mode_;
  const KernelInfo& kernel_;
  const Backend& backend_;
  KernelState& state_;
  const Request& request_;
  CallText text_;
  Settings settings_;
  std::uint64_t context_ = 0;
  std::string target_;  // Empty until the device is found.
  const Plan* plan_ = nullptr;
  // The size of the launch key, before the config is known.
  std::size_t words_ = 0;
  bool troubled_ = false;
  // The signatures that are still to be compiled, and one lock for all of them.
  std::vector<std::string> expected_;
  std::optional<CacheEntry> claim_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_LAUNCH_SLOW_PATH_H_
