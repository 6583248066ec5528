// Decides which variant serves a signature on a target, and gets it.
#ifndef INFINI_JIT_SRC_VARIANTS_VARIANT_PROVIDER_H_
#define INFINI_JIT_SRC_VARIANTS_VARIANT_PROVIDER_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "support/locks.h"
#include "support/settings.h"
#include "variants/variant.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Once in a process.
void WarnOfWeakerVariants(const KernelInfo& kernel, const Status& why);

class VariantProvider {
 public:
  // Callers for one signature wait for each other, and for nobody else. With
  // kNoVariant, the message says only why none can be compiled, and
  // `passing` is set if that may change by the next call. If it compiles, it
  // also starts on the signatures that are `following`.
  Status Provide(const KernelInfo& kernel, const Settings& settings,
                 const std::string& target, const std::string& signature,
                 const std::vector<std::string>& following, bool* passing);

  // Whether Provide is likely to compile.
  bool NeedsCompiler(const KernelInfo& kernel, const Settings& settings,
                     const std::string& target, const std::string& signature);

  // Both hold, and never change, once Provide has succeeded.
  const Variant& variant() const { return variant_; }
  const char* origin() const { return origin_; }

  // Whether the kernel or the assembler refused these constants.
  bool unfit() const { return unfit_; }

 private:
  struct Wanted;

  Status TakeEmbedded(const Wanted& wanted, const EmbeddedVariant& embedded);
  Status TakeCachedOrCompile(const Wanted& wanted, bool* passing);
  Status TakeWeaker(const Wanted& wanted, const Status& why);
  bool Take(std::optional<Variant> variant, const char* origin);

  Mutex mutex_;
  Variant variant_;
  const char* origin_ = nullptr;
  // What the compiler said, if the fault is the kernel's own.
  Status refusal_;
  int troubled_workers_ = 0;
  std::atomic<bool> unfit_{false};
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_VARIANT_PROVIDER_H_
