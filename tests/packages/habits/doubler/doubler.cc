#include <doubler.h>
#include <kernels/twice.h>

int Doubled(int value) {
  return kernels::twice({1}, nullptr, &value).ok() ? value : -1;
}
