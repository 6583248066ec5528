// The struct that a CPU module exports for each kernel. Its symbol is
// kCpuKernelPrefix followed by the kernel's name.
#ifndef INFINI_RT_SUPPORT_CPU_KERNEL_H_
#define INFINI_RT_SUPPORT_CPU_KERNEL_H_

#include <stdint.h>

namespace infini::rt::support {

constexpr char kCpuKernelPrefix[] = "infini_cpu_kernel_";
constexpr uint32_t kCpuKernelVersion = 1;
constexpr uint32_t kCpuWorkspaceAlignment = 64;

struct CpuKernel {
  uint32_t version;
  uint32_t argument_count;
  const uint8_t* argument_sizes;
  // The memory for the tensors of one program instance. Each thread has its own
  // workspace.
  uint64_t workspace_bytes;
  // Runs the program instances [begin, end), with x changing fastest. Returns
  // false if an assertion failed.
  bool (*run)(void* const* arguments, const uint32_t* grid, uint64_t begin,
              uint64_t end, void* workspace);
};

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_CPU_KERNEL_H_
