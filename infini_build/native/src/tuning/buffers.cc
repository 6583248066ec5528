#include "tuning/buffers.h"

#include <string>

#include "backends/backend.h"
#include "batches/adding.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK Buffer BufferAt(const KernelInfo& kernel,
                                const Request& request, std::size_t slot) {
  const std::uint64_t address = request.values[slot];
  if (slot >= kernel.argument_count) {
    return {address, request.computed[slot - kernel.argument_count].bytes};
  }
  const std::uint8_t code = CodeAt(request.key, slot);
  const bool pointer = (code & kCodePointer) != 0;
  if (code == kCodeNone || (pointer && address == 0)) return {};
  return {address, pointer ? request.extents[slot] : 0};
}

INFINI_JIT_WEAK Status ZeroBuffers(const KernelInfo& kernel,
                                   const Request& request,
                                   const Config& config) {
  // Check first, because a rejected call must leave every buffer unchanged.
  for (const std::size_t slot : config.zeroed) {
    if (const char* why = BufferAt(kernel, request, slot).WhyNotWritable()) {
      return {StatusCode::kInvalidArgument,
              std::string("the config's pre_hook must zero '") +
                  kernel.parameters[slot].name + "', but " + why};
    }
  }
  for (const std::size_t slot : config.zeroed) {
    const Buffer buffer = BufferAt(kernel, request, slot);
    if (buffer.empty()) continue;
    Status status =
        request.batch != nullptr
            ? AddZeroing(*request.batch, kernel, buffer.address, buffer.span())
            : kernel.backend().Copy(buffer.start(), nullptr, buffer.span(),
                                    request.stream);
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
