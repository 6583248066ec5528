// Each call is five arguments: the kernel, n, the gain or "-", the distance
// from the input to the output, and whether the sizes are passed. For each
// call, it prints one line: an error, or the buffers.
#include <algorithm>

#include "../support.h"

using infini::jit::DType;
using infini::jit::Pointer;

template <typename Fields, typename Launch>
static void Call(const Arguments& words, Launch launch) {
  Buffer<int> data({5, 6, 7, 8, 1, 2, 3, 4}), sum(1, 40), parts(1, 0);
  const auto pointer = [&](int* address, int count) {
    return words[3] == "1" ? Pointer(address, DType::kInt32, 4 * count)
                           : Pointer(address, DType::kInt32);
  };
  Fields fields;
  fields.x = pointer(data.get(), 4);
  fields.y = pointer(data.get() + std::stoi(words[2]), 4);
  fields.total = pointer(sum.get(), 1);
  fields.parts = pointer(parts.get(), 1);
  fields.n = std::stoi(words[0]);
  if (words[1] != "-") fields.gain = std::stoi(words[1]);
  const infini::jit::Status status = launch(fields);
  std::string error = status.message();
  std::replace(error.begin(), error.end(), '\n', ' ');
  std::printf("%s%s|", status.ok() ? "" : "error: ", error.c_str());
  const auto v = data.Read();
  Print(parts.Read()[0], sum.Read()[0], v[0], v[1], v[2], v[3], v[4], v[5],
        v[6], v[7]);
}

#define STACK(name)                                                  \
  SCENARIO(name) {                                                   \
    Call<kernels::name##_args>(arguments, [](const auto& fields) {   \
      const auto grid = [](const auto& meta) { return meta.PARTS; }; \
      return kernels::name(grid, nullptr, fields);                   \
    });                                                              \
  }

#include "stacks.h"

int main(int count, char** words) {
  for (int i = 1; i + 5 <= count; i += 5) {
    Scenarios().at(words[i])(Arguments(words + i + 1, words + i + 5));
  }
}
