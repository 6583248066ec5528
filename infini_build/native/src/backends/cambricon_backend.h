// Cambricon's MLUs. This code has not been tested on hardware.
#ifndef INFINI_JIT_SRC_BACKENDS_CAMBRICON_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_CAMBRICON_BACKEND_H_

#include <cn_api.h>

#include <algorithm>

#include "backends/card_backend.h"

namespace INFINI_JIT_ACCELERATOR {

inline Status DriverStatus(std::string_view action, CNresult result) {
  if (result == CN_SUCCESS) return {};
  const char* text = nullptr;
  if (cnGetErrorString(result, &text) != CN_SUCCESS) text = "unknown error";
  return CallFailed(action, text, "driver", result);
}

class Cambricon final : public CardBackend {
 public:
  // The device's number is the id of its context.
  bool CurrentContext(std::uint64_t* context) const override {
    int device = 0;
    const bool found = RuntimeApi::GetDevice(&device) == RuntimeApi::kSuccess;
    *context = static_cast<std::uint64_t>(device);
    return found && device == bound_;
  }

  // The driver has no default context, so each thread must be given one.
  Status BindContext(std::uint64_t* context) const override {
    int device = 0;
    if (Status status = MakeDeviceCurrent(&device); !status.ok()) return status;
    CNcontext shared = nullptr;
    CNresult result = cnSharedContextAcquire(&shared, device);
    if (result == CN_SUCCESS) result = cnCtxSetCurrent(shared);
    if (result == CN_SUCCESS) bound_ = device;
    *context = static_cast<std::uint64_t>(device);
    return DriverStatus("use the device's context", result);
  }

  Status Target(std::string* target) const override {
    std::uint32_t version = 0;
    Status status = Ask(CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION, &version);
    *target = "mtp_" + std::to_string(version);
    return status;
  }

  Status Card(std::string* name) const override {
    cnrtDeviceProp_t card{};
    Status status = Describe(&card);
    *name = card.name;
    return status;
  }

  Status Processors(std::uint64_t* count) const override {
    cnrtDeviceProp_t card{};
    Status status = Describe(&card);
    *count = static_cast<std::uint64_t>(card.clusterCount);
    return status;
  }

  Status Load(Loaded* loaded, const std::string& /*file*/) const override {
    const Variant& variant = *loaded->variant;
    if (variant.vendor.size() != 1 || variant.threads == 0) {
      return DamagedVariant();
    }
    if (Status status = ReadLimits(loaded); !status.ok()) return status;
    const RelaxedCapture relaxed;
    CNmodule module = nullptr;
    if (const auto result =
            cnModuleLoadFatBinary(variant.image.data(), &module)) {
      return DriverStatus("load the kernel", result);
    }
    CNkernel kernel = nullptr;
    const auto result =
        cnModuleGetKernel(module, variant.symbol.c_str(), &kernel);
    loaded->module = module;
    loaded->function = kernel;
    loaded->plain = false;
    if (result != CN_SUCCESS) Unload(*loaded);
    return DriverStatus("find " + variant.symbol + " in its module", result);
  }

  void Unload(const Loaded& loaded) const override {
    cnModuleUnload(static_cast<CNmodule>(loaded.module));
  }

  Status CheckGrid(const Loaded& loaded, const Grid& grid) const override {
    const std::uint32_t x = loaded.longest_x;
    const std::uint32_t y = loaded.card[kLongestY];
    const std::uint32_t z = loaded.card[kLongestZ];
    if (grid.x <= x && grid.y <= y && grid.z <= z) return {};
    return {StatusCode::kInvalidArgument,
            "an axis of the grid is too long. With this num_warps, the card "
            "allows (" +
                std::to_string(x) + ", " + std::to_string(y) + ", " +
                std::to_string(z) + "). Give each program instance more work."};
  }

  // A program instance runs on as many cores as it has warps. The kernel's
  // class says how many cores start together.
  Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                void** parameters, std::size_t /*count*/) const override {
    if (Status status = CheckGrid(loaded, grid); !status.ok()) return status;
    const std::uint32_t warps = loaded.variant->threads;
    const std::uint32_t in_cluster = loaded.card[kCoresInCluster];
    const bool shares_memory = loaded.variant->vendor[0] != 0;
    const bool takes_clusters =
        warps == 1 && grid.x % in_cluster == 0 &&
        (shares_memory || grid.x * grid.y <= loaded.card[kCores] / grid.z);
    return DriverStatus(
        "launch the kernel",
        cnInvokeKernel(
            static_cast<CNkernel>(loaded.function),
            static_cast<unsigned>(grid.x) * warps,
            static_cast<unsigned>(grid.y), static_cast<unsigned>(grid.z),
            static_cast<KernelClass>(takes_clusters ? in_cluster : warps), 0,
            static_cast<CNqueue>(stream), parameters, nullptr));
  }

 private:
  // The places in Loaded::card.
  enum : std::uint8_t { kLongestY, kLongestZ, kCores, kCoresInCluster };

  Status Ask(CNdevice_attribute which, std::uint32_t* answer) const {
    CNdev device{};
    int value = 0;
    CNresult result = cnDeviceGet(&device, Index());
    if (result == CN_SUCCESS) {
      result = cnDeviceGetAttribute(&value, which, device);
    }
    *answer = static_cast<std::uint32_t>(value);
    return DriverStatus("ask about the card", result);
  }

  Status Describe(cnrtDeviceProp_t* card) const {
    return RuntimeStatus("ask about the card",
                         cnrtGetDeviceProperties(card, Index()));
  }

  Status ReadLimits(Loaded* loaded) const {
    cnrtDeviceProp_t card{};
    Status status = Describe(&card);
    const auto ask = [&](CNdevice_attribute which, std::uint32_t* answer) {
      if (status.ok()) status = Ask(which, answer);
    };
    ask(CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_X, &loaded->longest_x);
    ask(CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Y, &loaded->card[kLongestY]);
    ask(CN_DEVICE_ATTRIBUTE_MAX_BLOCK_TASK_DIM_Z, &loaded->card[kLongestZ]);
    loaded->longest_x /= loaded->variant->threads;
    loaded->card[kCores] = card.clusterCount * card.McorePerCluster;
    loaded->card[kCoresInCluster] = std::max(card.McorePerCluster, 1);
    return status;
  }

  static inline thread_local int bound_ = -1;
};

using Accelerator = Cambricon;

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_CAMBRICON_BACKEND_H_
