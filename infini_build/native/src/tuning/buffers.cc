#include "tuning/buffers.h"

#include <string>

#include "backends/backend.h"
#include "batches/adding.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK Status BufferSize(const KernelInfo& kernel,
                                  const Request& request, std::size_t input,
                                  const char* need, std::size_t* bytes) {
  const Value& value = request.inputs[input];
  const bool pointer = value.kind == Kind::kPointer;
  *bytes = pointer && value.bits != 0 ? value.bytes : 0;
  if (*bytes != 0 || value.kind == Kind::kNone ||
      (pointer && value.bits == 0)) {
    return {};
  }
  return {
      StatusCode::kInvalidArgument,
      std::string(need) + " '" +
          kernel.parameters[kernel.decorators->inputs[input].argument].name +
          "', but the size of that buffer is unknown. Pass the argument as "
          "infini::jit::Pointer{address, dtype, bytes}."};
}

INFINI_JIT_WEAK Status ZeroBuffers(const KernelInfo& kernel,
                                   const Request& request,
                                   const Config& config) {
  // The first pass only checks, because a rejected call must leave every buffer
  // unchanged.
  for (const bool writing : {false, true}) {
    for (const std::size_t input : config.zeroed) {
      std::size_t bytes = 0;
      Status status = BufferSize(kernel, request, input,
                                 "the config's pre_hook must zero", &bytes);
      if (writing && bytes != 0) {
        const std::uint64_t address = request.inputs[input].bits;
        status =
            request.batch != nullptr
                ? AddZeroing(*request.batch, kernel, address, bytes)
                : kernel.backend().Copy(rt::support::BitCast<void*>(address),
                                        nullptr, bytes, request.stream);
      }
      if (!status.ok()) return status;
    }
  }
  return {};
}

INFINI_JIT_WEAK Status LaunchNothing(const KernelInfo& kernel,
                                     const Request& request) {
  if (kernel.decorators == nullptr) return {};
  const Span<Config>& configs = kernel.decorators->plans[0].configs;
  return configs.size != 0 ? ZeroBuffers(kernel, request, configs[0])
                           : Status();
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
