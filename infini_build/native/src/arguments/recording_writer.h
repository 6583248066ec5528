// Adds lines to the file that INFINI_JIT_RECORD names. See docs/formats.md.
#ifndef INFINI_JIT_SRC_ARGUMENTS_RECORDING_WRITER_H_
#define INFINI_JIT_SRC_ARGUMENTS_RECORDING_WRITER_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <string>

#include "arguments/call_text.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

Status RecordVariant(const Settings& settings, const KernelInfo& kernel,
                     const CallText& call);

Status RecordTuning(const Settings& settings, const KernelInfo& kernel,
                    const std::string& target, const std::string& card,
                    const NamedItems& key, const NamedItems& pruned_for,
                    const Config& config);

// Call this only when the library is being unloaded.
void FreeRecording();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_ARGUMENTS_RECORDING_WRITER_H_
