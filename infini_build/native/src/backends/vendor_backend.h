// The cards of Iluvatar, MetaX and Moore, which are identified by their compute
// capability. This code has not been tested on hardware.
#ifndef INFINI_JIT_SRC_BACKENDS_VENDOR_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_VENDOR_BACKEND_H_

#include <infini/jit/detail/kernel.h>

#include "backends/plain_gpu_backend.h"

namespace INFINI_JIT_ACCELERATOR {

class Vendor final : public PlainGpuBackend {
 public:
  Status BindContext(std::uint64_t* context) const override {
    // As in CUDA 11, only a call that needs the context creates it. A failure
    // here is ignored, because loading the module then fails with a better
    // message.
    const RelaxedCapture relaxed;
    static_cast<void>(RuntimeApi::Free(nullptr));
    return PlainGpuBackend::BindContext(context);
  }

  Status Target(std::string* target) const override {
    int major = 0;
    int minor = 0;
    if (Status status = Capability(&major, &minor); !status.ok()) return status;
    for (const KnownTarget& known : kKnownTargets) {
      if (known.major == major && (known.minor == minor || known.minor < 0)) {
        *target = known.name;
        return {};
      }
    }
    return {StatusCode::kUnsupported,
            "this card's compute capability, " + std::to_string(major) + '.' +
                std::to_string(minor) +
                ", is not one that infini-build knows. Build with a later "
                "release of infini-build."};
  }
};

using Accelerator = Vendor;

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_VENDOR_BACKEND_H_
