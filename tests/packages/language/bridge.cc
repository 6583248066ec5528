// Lets Python run a case on NumPy arrays, on the build's device.
#include <kernels/dispatch.h>

#include <memory>

#include "../support.h"

struct Array {
  char* data;
  size_t bytes;
  int dtype;
};

// Returns the message of the launch's Status. The third array is the output,
// and is copied back to the host.
extern "C" const char* Run(const char* name, int programs, const Array* arrays,
                           int n, const char* text) {
  std::vector<std::unique_ptr<Buffer<char>>> buffers;
  const auto upload = [&](const Array& array) {
    buffers.push_back(std::make_unique<Buffer<char>>(
        std::vector<char>(array.data, array.data + array.bytes)));
    return infini::jit::Pointer{buffers.back()->get(),
                                static_cast<infini::jit::DType>(array.dtype)};
  };
  const auto a = upload(arrays[0]);
  const auto b = upload(arrays[1]);
  const auto out = upload(arrays[2]);
  static std::string message;
  message = kernels::dispatch({programs}, nullptr, a, b, out, n, name, text)
                .message();
  const auto result = buffers[2]->Read();
  std::copy(result.begin(), result.end(), arrays[2].data);
  std::fflush(stdout);
  return message.c_str();
}
