// The slow path: one call whose key has no entry yet.
#ifndef INFINI_JIT_SRC_MISS_H_
#define INFINI_JIT_SRC_MISS_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/detail/plan.h>

#include <cstdint>
#include <string>

#include "kernel_state.h"
#include "settings.h"
#include "spelling.h"
#include "table.h"

namespace infini::jit::detail {

class Miss {
 public:
  Miss(Kernel& kernel, const Request& request)
      : kernel_(kernel.info),
        backend_(kernel.info.backend()),
        state_(KernelState::Of(kernel)),
        request_(request),
        spelling_(kernel.info, request) {}

  Status Launch();
  Status Prepare(VariantInfo* info);

 private:
  friend class Tuner;

  // A config's variant, ready to run; or why not.
  struct Attempt {
    Status status;
    Loaded loaded;
    // Another config may do better.
    bool unfit = false;
  };

  // Checks the arguments, and computes what comes before the config.
  Status Begin();
  Status FindDevice();
  bool GridIsEmpty();
  // Chooses, loads and publishes `entry_`.
  Status Resolve(bool launching);
  void Publish(const Entry* first);

  // Computes the heuristics that read this config, and gives its constants.
  const Value* Adopt(const Config* config);
  Attempt Load(const Config* config);
  Status Run(const Config* config, const Loaded& loaded);
  // Shows how to embed the call's variant: for a config, or for any.
  Status NoVariant(const Status& why, const Config* config) const;

  const KernelInfo& kernel_;
  const Backend& backend_;
  KernelState& state_;
  const Request& request_;
  Spelling spelling_;
  Settings settings_;
  std::uint64_t context_ = 0;
  std::string target_;
  const Plan* plan_ = nullptr;
  std::size_t words_ = 0;
  std::size_t late_words_ = 0;
  Entry entry_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_MISS_H_
