#include <frozen/add.h>

extern "C" bool Double(const float* x, float* out, int n) {
  return frozen::add({(n + 1023) / 1024}, nullptr, x, x, out, n).ok();
}
