// Decides which variant to use for a signature on an architecture, and gets
// that variant. A "weaker" variant is an embedded variant that has fewer hints
// than the signature of the call.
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

// Warns only once in a process.
void WarnOfWeakerVariants(const KernelInfo& kernel, const Status& why);

class VariantProvider {
 public:
  // A caller waits only for other callers with the same signature. If the error
  // is kNoVariant, its message says only why no variant can be compiled, and
  // `passing` is set if that cause may be temporary. If this function compiles,
  // it also starts to compile the signatures in `following`.
  Status Provide(const KernelInfo& kernel, const Settings& settings,
                 const std::string& target, const std::string& signature,
                 const std::vector<std::string>& following, bool* passing);

  // Whether Provide is likely to compile.
  bool NeedsCompiler(const KernelInfo& kernel, const Settings& settings,
                     const std::string& target, const std::string& signature);

  // After Provide has succeeded, both values are valid and never change.
  const Variant& variant() const { return variant_; }
  const char* origin() const { return origin_; }

  // True if the kernel or the assembler rejected these constants.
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
  // The compiler's error, if the kernel itself caused it.
  Status refusal_;
  int troubled_workers_ = 0;
  std::atomic<bool> unfit_{false};
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_VARIANT_PROVIDER_H_
