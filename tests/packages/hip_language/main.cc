// Allocates memory through Runtime, and launches a kernel from a HIP source
// with the largest block, which has 1,024 threads.
#include "../support.h"

void Double(float* values, int n);

int main() {
  const Buffer<float> values(Counting(1024));
  Double(values.get(), 1024);
  Print(values.Read()[1023]);
}
