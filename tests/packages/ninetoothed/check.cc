#include <kernels/fixed.h>
#include <kernels/tuned.h>

#include "../support.h"

// Launches on three rows of 80 numbers. Prints the first and the last result.
template <typename Launch>
static void Centre(Launch launch) {
  Buffer<float> source(Counting(240)), target(240, -1);
  Show(launch(infini::jit::Grid{3}, nullptr, source.get(), 3, 80, 80, 1,
              target.get(), 3, 80, 80, 1, 0.5F));
  Print(target.Read().front(), target.Read().back());
}

SCENARIO(centre) {
  Centre([](auto... values) { return kernels::fixed(values...); });
  Centre([](auto... values) { return kernels::tuned(values...); });
}

int main(int count, char** words) { return RunScenario(count, words); }
