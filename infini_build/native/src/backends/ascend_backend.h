// Huawei's Ascend NPUs. This code has not been tested on hardware.
#ifndef INFINI_JIT_SRC_BACKENDS_ASCEND_BACKEND_H_
#define INFINI_JIT_SRC_BACKENDS_ASCEND_BACKEND_H_

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "backends/card_backend.h"

namespace INFINI_JIT_ACCELERATOR {

// A kernel gets all its arguments in one block of bytes.
class ArgumentBlock {
 public:
  // A 64-bit value is aligned to 8 bytes. Every other value takes 4 bytes.
  void Add(const void* value, std::size_t bytes) {
    if (bytes == 8) Align();
    std::memset(data_ + size_, 0, 4);
    std::memcpy(data_ + size_, value, bytes);
    size_ += std::max<std::size_t>(bytes, 4);
  }

  void Align() {
    std::memset(data_ + size_, 0, size_ % 8);
    size_ += size_ % 8;
  }

  void* data() { return data_; }
  std::size_t size() const { return size_; }

 private:
  alignas(8) char data_[8 * (kMostParameters + 5)];
  std::size_t size_ = 0;
};

// Memory for the locks and the workspace of a launch. CANN cannot allocate in
// stream order, so each stream keeps one block, which its kernels use in turn.
class StreamBlocks {
 public:
  // Hold the mutex until the kernel has been submitted.
  std::mutex mutex;

  aclError Get(void* stream, std::size_t bytes, void** memory) {
    constexpr std::size_t kMostStreams = 16;
    aclrtContext context = nullptr;  // Each context has its own default stream.
    if (const aclError error = aclrtGetCurrentContext(&context)) return error;
    auto& blocks = blocks_[context];
    const auto found = blocks.find(stream);
    if (found != blocks.end() && found->second.bytes >= bytes) {
      *memory = found->second.memory;
      return ACL_SUCCESS;
    }
    const RelaxedCapture relaxed;
    if (found != blocks.end()) {
      if (const aclError error = aclrtSynchronizeStream(stream)) return error;
      aclrtFree(found->second.memory);
      blocks.erase(found);
    } else if (blocks.size() == kMostStreams) {
      // Some of these streams may no longer exist.
      if (const aclError error = aclrtSynchronizeDevice()) return error;
      for (const auto& entry : blocks) aclrtFree(entry.second.memory);
      blocks.clear();
    }
    if (const aclError error = RuntimeApi::Malloc(memory, bytes)) return error;
    blocks[stream] = {*memory, bytes};
    return ACL_SUCCESS;
  }

 private:
  struct Block {
    void* memory;
    std::size_t bytes;
  };
  std::map<aclrtContext, std::map<void*, Block>> blocks_;
};

class Ascend final : public CardBackend {
 public:
  // The device's number is the id of its context.
  bool CurrentContext(std::uint64_t* context) const override {
    int device = 0;
    const bool found = aclrtGetDevice(&device) == ACL_SUCCESS;
    *context = static_cast<std::uint64_t>(device);
    return found;
  }

  Status BindContext(std::uint64_t* context) const override {
    int device = 0;
    const auto error = RuntimeApi::GetDevice(&device);
    *context = static_cast<std::uint64_t>(device);
    return RuntimeStatus("use the current device", error);
  }

  Status Target(std::string* target) const override {
    const char* name = aclrtGetSocName();
    if (name == nullptr) {
      return {
          StatusCode::kDeviceError,
          "CANN reports no name for the card. Check that npu-smi lists it."};
    }
    *target = name;
    return {};
  }

  Status Card(std::string* name) const override { return Target(name); }

  Status Processors(std::uint64_t* count) const override {
    std::int64_t cores = 0;
    const auto error =
        aclrtGetDeviceInfo(Index(), ACL_DEV_ATTR_AICORE_CORE_NUM, &cores);
    *count = static_cast<std::uint64_t>(cores);
    return RuntimeStatus("count the card's cores", error);
  }

  Status Load(Loaded* loaded, const std::string& /*file*/) const override {
    const Variant& variant = *loaded->variant;
    const auto& facts = variant.vendor;
    if (facts.size() != kSizes + variant.slots.size() ||
        variant.scratch.size() != 1 ||
        std::any_of(facts.begin() + kSizes, facts.end(),
                    [](std::uint32_t size) { return size > 8; })) {
      return DamagedVariant();
    }
    loaded->plain = false;
    std::uint64_t cores = 0;
    if (Status status = Processors(&cores); !status.ok()) return status;
    // Each of these cores has two vector cores.
    loaded->card[0] = static_cast<std::uint32_t>(cores) << facts[kOnlyVectors];

    aclrtBinaryLoadOption options[2] = {};
    options[0].type = ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD;
    options[0].value.isLazyLoad = 0;
    options[1].type = ACL_RT_BINARY_LOAD_OPT_MAGIC;
    options[1].value.magic = facts[kOnlyVectors] != 0
                                 ? ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE
                                 : ACL_RT_BINARY_MAGIC_ELF_AICORE;
    aclrtBinaryLoadOptions list = {options, 2};
    const RelaxedCapture relaxed;
    if (const auto error =
            aclrtBinaryLoadFromData(variant.image.data(), variant.image.size(),
                                    &list, &loaded->module)) {
      return RuntimeStatus("load the kernel", error);
    }
    Status status = RuntimeStatus(
        "find " + variant.symbol + " in its module",
        aclrtBinaryGetFunction(loaded->module, variant.symbol.c_str(),
                               &loaded->function));
    if (!status.ok()) Unload(*loaded);
    return status;
  }

  void Unload(const Loaded& loaded) const override {
    aclrtBinaryUnLoad(loaded.module);
  }

  Status CheckGrid(const Loaded& loaded, const Grid& grid) const override {
    const bool loops = loaded.variant->vendor[kLoops] != 0;
    const std::int64_t most = loops ? INT32_MAX : UINT16_MAX;
    if (grid.x * grid.y <= most / grid.z) return {};
    return {StatusCode::kInvalidArgument,
            "the grid has more than " + std::to_string(most) +
                " program instances, which is Ascend's limit. Give each "
                "instance more work" +
                (loops ? "."
                       : ", or add ENVIRONMENT TRITON_ALL_BLOCKS_PARALLEL=1.")};
  }

  Status Launch(const Loaded& loaded, const Grid& grid, void* stream,
                void** parameters, std::size_t /*count*/) const override {
    if (Status status = CheckGrid(loaded, grid); !status.ok()) return status;
    const Variant& variant = *loaded.variant;
    const std::size_t lock_bytes = std::size_t{8} * variant.vendor[kLocks];
    const std::size_t work_bytes = Programs(grid) * variant.scratch[0].bytes;
    if (lock_bytes + work_bytes == 0) {
      return Submit(loaded, grid, stream, parameters, nullptr, nullptr);
    }
    if (Capturing(stream)) return NoScratchInCapture();

    // It is never destroyed, because a kernel may be launched after main.
    static auto& blocks = *new StreamBlocks;
    const std::lock_guard lock(blocks.mutex);
    constexpr std::size_t kAlignment = 512;
    const std::size_t start =
        (lock_bytes + kAlignment - 1) / kAlignment * kAlignment;
    void* memory = nullptr;
    if (const auto error = blocks.Get(stream, start + work_bytes, &memory)) {
      return RuntimeStatus("allocate " + std::to_string(start + work_bytes) +
                               " bytes of scratch memory",
                           error, StatusCode::kOutOfResources);
    }
    if (const auto error = SetLocks(variant, memory, stream)) {
      return RuntimeStatus("set the kernel's locks", error);
    }
    return Submit(
        loaded, grid, stream, parameters, lock_bytes != 0 ? memory : nullptr,
        work_bytes != 0 ? static_cast<char*>(memory) + start : nullptr);
  }

 private:
  // The places in Variant::vendor, as platforms/ascend.py writes them. The size
  // of each parameter follows.
  enum : std::uint8_t { kOnlyVectors, kLoops, kLocks, kLockValue, kSizes };

  static std::size_t Programs(const Grid& grid) {
    return static_cast<std::size_t>(grid.x * grid.y * grid.z);
  }

  static aclError SetLocks(const Variant& variant, void* locks, void* stream) {
    const std::size_t count = variant.vendor[kLocks];
    const std::int64_t value = variant.vendor[kLockValue];
    if (count == 0) return ACL_SUCCESS;
    if (value == 0) return RuntimeApi::MemsetAsync(locks, 0, 8 * count, stream);
    if (const aclError error = aclrtSynchronizeStream(stream)) return error;
    const std::vector<std::int64_t> words(count, value);
    return RuntimeApi::Memcpy(locks, words.data(), 8 * count,
                              RuntimeApi::kMemcpyHostToDevice);
  }

  static Status Submit(const Loaded& loaded, const Grid& grid, void* stream,
                       void** parameters, void* locks, void* workspace) {
    const auto& facts = loaded.variant->vendor;
    void* hidden[] = {nullptr, locks, workspace};
    if (const auto error = aclrtGetHardwareSyncAddr(&hidden[0])) {
      return RuntimeStatus("get the address that the cores use to wait", error);
    }
    ArgumentBlock block;
    for (void*& pointer : hidden) block.Add(static_cast<void*>(&pointer), 8);
    for (std::size_t i = kSizes; i < facts.size(); ++i) {
      block.Add(parameters[i - kSizes], facts[i]);
    }
    for (const std::int64_t axis : {grid.x, grid.y, grid.z}) {
      const auto size = static_cast<std::int32_t>(axis);
      block.Add(&size, 4);
    }
    block.Align();
    auto blocks = static_cast<std::uint32_t>(Programs(grid));
    if (facts[kLoops] != 0) blocks = std::min(blocks, loaded.card[0]);
    return RuntimeStatus(
        "launch the kernel",
        aclrtLaunchKernelWithHostArgs(loaded.function, blocks, stream, nullptr,
                                      block.data(), block.size(), nullptr, 0));
  }
};

using Accelerator = Ascend;

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_ASCEND_BACKEND_H_
