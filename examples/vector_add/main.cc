// Adds two vectors with a Triton kernel, on whichever device the build chose,
// and checks every element.
#include <kernels/add.h>

#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

void Check(Runtime::Error error) {
  if (error == Runtime::kSuccess) return;
  std::cerr << "the device's runtime reported error " << error << '\n';
  std::exit(EXIT_FAILURE);
}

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

// Adds `n` elements, starting `skip` elements into the buffers.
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

  // The elements on either side must be untouched.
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
  bool right = AddAndCheck(1 << 20, 0, false);
  right &= AddAndCheck(1000003, 0, false);
  right &= AddAndCheck(4096, 1, true);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
