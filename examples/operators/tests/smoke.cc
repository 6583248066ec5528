// Runs one test on the device that the build chose. The command-line argument
// names the test: runtime, graph or driver.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "device_operators.h"

#define EXPECT(condition)                                            \
  if (!(condition)) {                                                \
    std::cerr << "line " << __LINE__ << ": not " #condition << '\n'; \
    std::exit(EXIT_FAILURE);                                         \
  }
#define CALL(api, name, ...) EXPECT(api::name(__VA_ARGS__) == api::kSuccess)

namespace {

using infini::jit::kDevice;
using operators::DataType;
using operators::Vector;
using Runtime = infini::rt::runtime::Runtime<kDevice>;
using Driver = infini::rt::driver::Driver<kDevice>;

constexpr int kSize = 2048;

void Report(const std::string& failure) {
  std::cerr << failure;
  EXPECT(failure.empty());
}

Vector Filled(float value, DataType type = DataType::kFloat32) {
  Vector vector{kDevice, type, nullptr, kSize};
  CALL(Runtime, Malloc, &vector.data, kSize * sizeof(float));
  Report(operators::Fill(vector, value));
  return vector;
}

// Returns the last element, and frees the vector.
template <typename T>
T Finish(const Vector& vector) {
  T last{};
  EXPECT(Runtime::DeviceSynchronize() == Runtime::kSuccess);
  CALL(Runtime, Memcpy, &last, static_cast<T*>(vector.data) + kSize - 1,
       sizeof(T), Runtime::kMemcpyDeviceToHost);
  CALL(Runtime, Free, vector.data);
  return last;
}

void TestRuntime() {
  EXPECT(operators::Devices().back() == kDevice);
  EXPECT(Finish<std::uint16_t>(Filled(1.5, DataType::kFloat16)) == 0x3E00);
  EXPECT(Finish<std::uint16_t>(Filled(1.5, DataType::kBFloat16)) == 0x3FC0);
  const Vector x = Filled(2);
  Report(operators::Add(x, x, x, nullptr));
  EXPECT(Finish<float>(x) == 4);
}

void TestGraph() {
  const Vector x = Filled(1);
  Runtime::Stream stream = nullptr;
  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  CALL(Runtime, StreamCreate, &stream);
  CALL(Runtime, StreamBeginCapture, stream, Runtime::kStreamCaptureModeGlobal);
  Report(operators::Add(x, x, x, stream));
  CALL(Runtime, StreamEndCapture, stream, &graph);
  CALL(Runtime, GraphInstantiate, &exec, graph);
  for (int i = 0; i < 3; ++i) CALL(Runtime, GraphLaunch, exec, stream);
  EXPECT(Finish<float>(x) == 8);
  CALL(Runtime, GraphExecDestroy, exec);
  CALL(Runtime, GraphDestroy, graph);
  CALL(Runtime, StreamDestroy, stream);
}

// Gets the kernel's machine code from the launcher, and then loads and launches
// that code through Driver. Normally the launcher does these steps for you.
void TestDriver() {
  const Vector x = Filled(3);
  auto* data = static_cast<float*>(x.data);
  infini::jit::VariantInfo variant;
  Report(device_kernels::add_prepare({data, data, data, kSize}, &variant)
             .message());

  Driver::Module module = nullptr;
  Driver::Function function = nullptr;
  int fixed_shared_bytes = -1;
  CALL(Driver, ModuleLoadData, &module, variant.image.data());
  CALL(Driver, ModuleGetFunction, &function, module, variant.symbol);
  CALL(Driver, FuncGetAttribute, &fixed_shared_bytes,
       Driver::kFuncAttributeSharedSizeBytes, function);
  EXPECT(fixed_shared_bytes == 0);
  CALL(Driver, FuncSetAttribute, function,
       Driver::kFuncAttributeMaxDynamicSharedSizeBytes, 1024);
  CALL(Driver, FuncSetCacheConfig, function, Driver::kFuncCachePreferShared);

  int size = kSize;
  void* no_scratch = nullptr;
  void* const address = static_cast<void*>(&data);
  std::vector<void*> arguments = {address, address, address, &size};
  // Triton may add hidden parameters after the kernel's own parameters. They
  // point to scratch memory, which this kernel does not use.
  arguments.resize(4 + variant.hidden_pointers,
                   static_cast<void*>(&no_scratch));
  CALL(Driver, LaunchKernel, function, kSize / 1024, 1, 1, variant.threads, 1,
       1, variant.shared_bytes, nullptr, arguments.data(), nullptr);
  EXPECT(Finish<float>(x) == 6);
  CALL(Driver, ModuleUnload, module);
}

}  // namespace

int main(int count, char** words) {
  const std::string name = count > 1 ? words[1] : "";
  EXPECT(name == "runtime" || name == "graph" || name == "driver");
  (name == "runtime" ? TestRuntime
   : name == "graph" ? TestGraph
                     : TestDriver)();
  return EXIT_SUCCESS;
}
