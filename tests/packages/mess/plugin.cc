#include HEADER

extern "C" bool Step(float* x) {
  return same::step({1}, nullptr, x, 2, 0).ok();
}
