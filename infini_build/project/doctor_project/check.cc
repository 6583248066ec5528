// Runs the check that the argument names, and prints the cause of a failure.
#include <infini/jit.h>
#if defined(CHECK_LAUNCHER)
#include <kernels/add.h>
#include <kernels/square_tile.h>
#endif

#include <cstdint>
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
    Fail(std::string(call) + " gave error " + std::to_string(error) + ": " +
         Runtime::GetErrorString(error));
  }
}

#define CALL(name, ...) Check(Runtime::name(__VA_ARGS__), #name)

constexpr int kSide = 32;
constexpr int kCells = kSide * kSide;

// Small whole numbers, so that every result is exact.
float Input(int cell) { return static_cast<float>(((cell * 7) % 61) - 30); }

float Expected(bool is_dot, int n, int cell) {
  if (!is_dot) return Input(cell) * (cell < n ? 2.0F : 1.0F);
  float sum = 0;
  for (int k = 0; k < kSide; ++k) {
    sum +=
        Input((cell / kSide * kSide) + k) * Input((k * kSide) + (cell % kSide));
  }
  return (sum / 2) + 3;
}

}  // namespace

int main(int count, char** words) {
  const std::string check = count > 1 ? words[1] : "";
  // Only the variant for a multiple of 16 is embedded, so 999 needs a compile.
  const int n = check == "copy" ? 0 : check == "compiled" ? 999 : 1008;
  const bool is_dot = check == "dot";
  std::vector<float> host(kCells);
  const size_t bytes = host.size() * sizeof(float);
  for (int i = 0; i < kCells; ++i) host[i] = Input(i);

  float* data = nullptr;
  Runtime::Stream stream = nullptr;
  CALL(Malloc, &data, 2 * bytes);
  float* out = is_dot ? data + kCells : data;
  CALL(Memcpy, data, host.data(), bytes, Runtime::kMemcpyHostToDevice);
  CALL(StreamCreate, &stream);
  if (check == "graph") {
    CALL(StreamBeginCapture, stream, Runtime::kStreamCaptureModeGlobal);
  }
#if defined(CHECK_LAUNCHER)
  const auto status =
      is_dot ? kernels::square_tile({1}, stream, data, out, true,
                                    (std::int64_t{3} << 32) + 1, 0.5F)
             : kernels::add({1}, stream, data, data, out, n);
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
  CALL(Memcpy, host.data(), out, bytes, Runtime::kMemcpyDeviceToHost);
  for (int i = 0; i < kCells; ++i) {
    if (host[i] != Expected(is_dot, n, i)) {
      Fail("every call succeeded, but element " + std::to_string(i) +
           " is wrong");
    }
  }
  return EXIT_SUCCESS;
}
