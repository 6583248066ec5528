// Adds two vectors with a Triton kernel, and checks every element.
//
// The build generates <kernels/add.h> from add.py. That header declares the
// launcher kernels::add, which is a C++ function that starts the kernel.
#include <kernels/add.h>

#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

// kDevice is the device that the build chose, such as the CPU or an NVIDIA GPU.
// Runtime has the same calls for every device, with the arguments of CUDA's
// calls of the same names.
using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

void Check(Runtime::Error error) {
  if (error == Runtime::kSuccess) return;
  std::cerr << "the device's runtime reported error " << error << ": "
            << Runtime::GetErrorString(error) << '\n';
  std::exit(EXIT_FAILURE);
}

// A launcher never throws an exception. It returns a Status.
void Check(const infini::jit::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << '\n';
  std::exit(EXIT_FAILURE);
}

float* Upload(const std::vector<float>& values) {
  const size_t bytes = values.size() * sizeof(float);
  float* device = nullptr;
  Check(Runtime::Malloc(&device, bytes));
  Check(Runtime::Memcpy(device, values.data(), bytes,
                        Runtime::kMemcpyHostToDevice));
  return device;
}

// Adds `n` elements, starting `skip` elements into the buffers. If `in_graph`
// is true, the launch is captured in a graph, and then the graph is launched.
bool AddAndCheck(size_t n, size_t skip, bool in_graph) {
  const size_t size = skip + n + 1;
  std::vector<float> a(size);
  std::vector<float> b(size);
  std::vector<float> sums(size, -1);
  for (size_t i = 0; i < size; ++i) {
    a[i] = static_cast<float>(i);
    b[i] = 0.25F * static_cast<float>(i % 7);
  }
  float* x = Upload(a);
  float* y = Upload(b);
  float* out = Upload(sums);
  Runtime::Stream stream = nullptr;
  Check(Runtime::StreamCreate(&stream));
  if (in_graph) {
    Check(
        Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  }

  // A launcher's arguments are the grid, the stream, and then the kernel's
  // arguments. The grid is the number of copies of the kernel to run, and each
  // copy adds 1024 elements. The call does not pass BLOCK, because
  // CMakeLists.txt sets BLOCK=1024 in CONSTANTS.
  Check(kernels::add({(n + 1023) / 1024}, stream, x + skip, y + skip,
                     out + skip, n));

  if (in_graph) {
    Runtime::Graph graph = nullptr;
    Runtime::GraphExec exec = nullptr;
    Check(Runtime::StreamEndCapture(stream, &graph));
    Check(Runtime::GraphInstantiate(&exec, graph));
    Check(Runtime::GraphLaunch(exec, stream));
    Check(Runtime::StreamSynchronize(stream));
    Check(Runtime::GraphExecDestroy(exec));
    Check(Runtime::GraphDestroy(graph));
  }
  Check(Runtime::StreamSynchronize(stream));
  Check(Runtime::Memcpy(sums.data(), out, size * sizeof(float),
                        Runtime::kMemcpyDeviceToHost));
  Check(Runtime::StreamDestroy(stream));
  for (float* buffer : {x, y, out}) Check(Runtime::Free(buffer));

  // The kernel must not change the elements before and after the range.
  size_t wrong = 0;
  for (size_t i = 0; i < size; ++i) {
    if (sums[i] != (i >= skip && i < skip + n ? a[i] + b[i] : -1)) ++wrong;
  }
  std::cout << infini::rt::Device::StringFromType(infini::jit::kDevice)
            << ": added " << n << " floats"
            << (skip != 0 ? " at unaligned addresses" : "")
            << (in_graph ? " in a graph" : "") << ", " << wrong << " wrong\n";
  return wrong == 0;
}

}  // namespace

int main() {
  // The size and the addresses are multiples of 16, as the signature in
  // CMakeLists.txt says. So this call uses the code that the build compiled.
  bool right = AddAndCheck(1 << 20, 0, false);
  // In the next two calls, the size or the addresses are not multiples of 16,
  // so each call needs a different variant of the kernel's machine code. By
  // default, the launcher compiles a missing variant when it is first needed,
  // and keeps the variant in the kernel cache for later runs.
  right &= AddAndCheck(1000003, 0, false);
  right &= AddAndCheck(4096, 1, true);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
