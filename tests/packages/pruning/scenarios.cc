#include <kernels/divides.h>
#include <kernels/picky.h>
#include <kernels/ranked.h>
#include <kernels/refused.h>
#include <kernels/unkeyed.h>
#include <kernels/unpruned.h>

#include <set>

#include "../support.h"

// Each argument is a size. With a "p" before the size, the scenario only calls
// _prepare. After a launch, it prints the BLOCK that ran, or 0 if nothing ran.
// Then it prints each BLOCK that the launcher passed to the grid function.
#define KERNEL_SCENARIO(name)                                            \
  SCENARIO(name) {                                                       \
    for (const std::string& word : arguments) {                          \
      Buffer<int> out(1, 0);                                             \
      if (word[0] == 'p') {                                              \
        Show(kernels::name##_prepare({out.get(), std::stoi(&word[1])})); \
        continue;                                                        \
      }                                                                  \
      const int n = std::stoi(word);                                     \
      std::set<std::int64_t> shown;                                      \
      const auto grid = [&](const auto& meta) {                          \
        shown.insert(meta.BLOCK);                                        \
        return n / meta.BLOCK;                                           \
      };                                                                 \
      Show(kernels::name(grid, nullptr, out.get(), n));                  \
      std::string sizes = "of";                                          \
      for (const auto size : shown) sizes += ' ' + std::to_string(size); \
      std::printf("%d %s\n", out.Read()[0], sizes.c_str());              \
    }                                                                    \
  }

KERNEL_SCENARIO(divides)
KERNEL_SCENARIO(unkeyed)
KERNEL_SCENARIO(picky)
KERNEL_SCENARIO(refused)
KERNEL_SCENARIO(unpruned)
KERNEL_SCENARIO(ranked)

int main(int count, char** words) { return RunScenario(count, words); }
