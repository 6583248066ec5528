// Adds lines to the file that INFINI_JIT_RECORD names. See docs/formats.md.
#ifndef INFINI_JIT_SRC_RECORDER_H_
#define INFINI_JIT_SRC_RECORDER_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <string>

#include "settings.h"
#include "spelling.h"

namespace infini::jit::detail {

Status RecordVariant(const Settings& settings, const KernelInfo& kernel,
                     const Spelling& call);

Status RecordTuning(const Settings& settings, const KernelInfo& kernel,
                    const std::string& target, const std::string& card,
                    const NamedItems& key, const Config& config);

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_RECORDER_H_
