// Runs the check that the argument names, and prints the cause of a failure.
#include <infini/jit.h>
#if defined(CHECK_LAUNCHER)
#include <kernels/add.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

[[noreturn]] void Fail(const std::string& why) {
  std::puts(why.c_str());
  std::exit(EXIT_FAILURE);
}

void Check(Runtime::Error error, const char* call) {
  if (error != Runtime::kSuccess) {
    Fail(std::string(call) + " gave error " + std::to_string(error));
  }
}

}  // namespace

#define CALL(name, ...) Check(Runtime::name(__VA_ARGS__), #name)

int main(int count, char** words) {
  const std::string check = count > 1 ? words[1] : "";
  // Only the variant for a multiple of 16 is embedded, so 999 needs a compile.
  const int n = check == "copy" ? 0 : check == "compiled" ? 999 : 1008;
  std::vector<float> host(1024);
  const size_t bytes = host.size() * sizeof(float);
  for (size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i);

  float* data = nullptr;
  Runtime::Stream stream = nullptr;
  CALL(Malloc, &data, bytes);
  CALL(Memcpy, data, host.data(), bytes, Runtime::kMemcpyHostToDevice);
  CALL(StreamCreate, &stream);
  if (check == "graph") {
    CALL(StreamBeginCapture, stream, Runtime::kStreamCaptureModeGlobal);
  }
#if defined(CHECK_LAUNCHER)
  const auto status = kernels::add({1}, stream, data, data, data, n);
  if (!status.ok()) Fail(status.message());
#endif
  if (check == "graph") {
    Runtime::Graph graph = nullptr;
    Runtime::GraphExec exec = nullptr;
    CALL(StreamEndCapture, stream, &graph);
    CALL(GraphInstantiate, &exec, graph);
    CALL(GraphLaunch, exec, stream);
  }
  CALL(StreamSynchronize, stream);
  host.assign(host.size(), -1);
  CALL(Memcpy, host.data(), data, bytes, Runtime::kMemcpyDeviceToHost);
  for (int i = 0; i < static_cast<int>(host.size()); ++i) {
    if (host[i] != static_cast<float>(i < n ? 2 * i : i)) {
      Fail("every call succeeded, but element " + std::to_string(i) +
           " is wrong");
    }
  }
  return EXIT_SUCCESS;
}
