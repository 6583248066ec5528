// Lets compare.py launch kernels from C++, with the same tensors that it passes
// to Triton's Python JIT.
#include <k/attention.h>
#include <k/conv2d.h>
#include <k/grouped_matmul.h>
#include <k/matmul.h>
#include <k/recurrent.h>

#include <cstdio>

namespace {

using Words = const std::int64_t*;

template <typename T = infini::rt::Float16>
T* At(std::int64_t address) {
  return infini::rt::support::BitCast<T*>(address);
}

bool Succeeded(const infini::jit::Status& status) {
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status.ok();
}

}  // namespace

// `w` holds the kernel's arguments, except that a scale is always 0.125. If
// `image` is not null, the function launches nothing. It sets *image to the
// variant's machine code, and returns the size of that code.
#define BRIDGE(name, ...)                                                    \
  extern "C" std::size_t bridge_##name(Words grid, Words w,                  \
                                       const char** image) {                 \
    const k::name##_args args{__VA_ARGS__};                                  \
    if (image == nullptr) {                                                  \
      return Succeeded(k::name({grid[0], grid[1], grid[2]}, nullptr, args)); \
    }                                                                        \
    infini::jit::VariantInfo info;                                           \
    if (!Succeeded(k::name##_prepare(args, &info))) return 0;                \
    *image = info.image.data();                                              \
    return info.image.size();                                                \
  }

BRIDGE(matmul, At(w[0]), At(w[1]), At(w[2]), w[3], w[4], w[5], w[6], w[7])
BRIDGE(attention, At(w[0]), At(w[1]), At(w[2]), At(w[3]), 0.125, w[5], w[6],
       w[7], w[8], w[9], w[10] != 0)
BRIDGE(conv2d, At(w[0]), At(w[1]), At(w[2]), At(w[3]), w[4], w[5], w[6], w[7],
       w[8], w[9], w[10], w[11], w[12], w[13])
BRIDGE(recurrent, At(w[0]), At(w[1]), At(w[2]), At<float>(w[3]),
       At<float>(w[4]), At<float>(w[5]), At(w[6]), 0.125, w[8], w[9], w[10],
       w[11])
BRIDGE(grouped_matmul, At(w[0]), At(w[1]), At(w[2]), At<int>(w[3]),
       At<int>(w[4]), At<int>(w[5]), w[6], w[7], w[8], w[9])
