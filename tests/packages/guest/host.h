// Helpers for the scenarios in this directory. Each scenario acts as a host
// program: a program that calls a launcher, and that has its own strict rules
// for its files, threads or signals.
#ifndef TESTS_PACKAGES_GUEST_HOST_H_
#define TESTS_PACKAGES_GUEST_HOST_H_

#include <kernels/scale.h>

#include "../support.h"

// Doubles the number 1 in each of two blocks, and prints the sum. Any `note`
// other than "embedded" and "weaker" needs a variant that is compiled at run
// time.
inline void Double(const std::string& note) {
  alignas(16) float x[32] = {};
  x[0] = x[31] = 1;
  Show(kernels::scale({2}, nullptr, &x[0], 32, 2.0F, note));
  Print(x[0] + x[31]);
}

inline size_t Threads() { return Matches("/proc/self/task/*").size(); }

#endif  // TESTS_PACKAGES_GUEST_HOST_H_
