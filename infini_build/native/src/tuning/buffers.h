// The caller's buffers that tuning, or a config's pre_hook, writes.
#ifndef INFINI_JIT_SRC_TUNING_BUFFERS_H_
#define INFINI_JIT_SRC_TUNING_BUFFERS_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/status.h>

#include <cstddef>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Gets the size of one of request.inputs, or 0 if that input is not a buffer.
// `need` is the start of the error message, such as "tuning must reset".
Status BufferSize(const KernelInfo& kernel, const Request& request,
                  std::size_t input, const char* need, std::size_t* bytes);

// Does the work of the config's pre_hook.
Status ZeroBuffers(const KernelInfo& kernel, const Request& request,
                   const Config& config);

// Python runs the pre_hook even if the grid is empty. No config has been chosen
// here, so the pre_hook of the first config is run.
Status LaunchNothing(const KernelInfo& kernel, const Request& request);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_BUFFERS_H_
