// The calls that clang writes into the host code of a HIP source.
#include <hip/hip_runtime_api.h>

#include <map>
#include <string>

#include "device.h"

namespace {

struct Kernel {
  const void* image;
  std::string name;
};

// Maps the address of each kernel's stub on the host to the kernel.
std::map<const void*, Kernel>& Kernels() {
  static auto* kernels = new std::map<const void*, Kernel>;
  return *kernels;
}

thread_local struct {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  hipStream_t stream;
} configured;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// A magic number and a version come before the image's address.
const void* __hipRegisterFatBinary(const void* const* wrapper) {
  return wrapper[1];
}

void __hipUnregisterFatBinary(const void* /*image*/) {}

void __hipRegisterFunction(const void* image, const void* stub,
                           const char* name) {
  Kernels()[stub] = {image, name};
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block,
                                      size_t shared_bytes, hipStream_t stream) {
  configured = {grid, block, shared_bytes, stream};
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block,
                                     size_t* shared_bytes,
                                     hipStream_t* stream) {
  *grid = configured.grid;
  *block = configured.block;
  *shared_bytes = configured.shared_bytes;
  *stream = configured.stream;
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block,
                           void** arguments, size_t shared_bytes,
                           hipStream_t stream) {
  const Kernel& kernel = Kernels().at(stub);
  stand_in::Launch launch{nullptr,
                          {grid.x, grid.y, grid.z},
                          {block.x, block.y, block.z},
                          static_cast<unsigned>(shared_bytes),
                          stream,
                          arguments,
                          /*needs_context=*/false};
  launch.from_source = true;
  void* module = nullptr;
  int error = stand_in::LoadModule(&module, kernel.image, false);
  if (error == stand_in::kOk) {
    error =
        stand_in::GetFunction(&launch.function, module, kernel.name.c_str());
  }
  if (error == stand_in::kOk) error = stand_in::LaunchKernel(launch);
  return static_cast<hipError_t>(error);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
