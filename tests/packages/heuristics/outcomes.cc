// Requests one variant of a kernel for each group of four arguments: two
// integers, a float and a pointer's type. When compiling is turned off, the
// error message shows the results of the heuristics.
#include <kernels/drawn.h>
#include <kernels/failing.h>
#include <kernels/written.h>

#include "../support.h"

using infini::jit::Argument;

static Argument Integer(const std::string& word) {
  if (word[0] == '-') return std::stoll(word);
  return std::stoull(word);
}

static Argument Address(const std::string& type) {
  using infini::rt::support::BitCast;
  constexpr std::uintptr_t kAddress = 4104;
  if (type == "float16") return BitCast<infini::rt::Float16*>(kAddress);
  if (type == "float32") return BitCast<float*>(kAddress);
  if (type == "int64") return BitCast<std::int64_t*>(kAddress);
  return nullptr;
}

int main(int count, char** words) {
  const std::string kernel = words[1];
  for (char** w = words + 2; w < words + count; w += 4) {
    const Argument a = Integer(w[0]), b = Integer(w[1]), p = Address(w[3]);
    const double f = std::stod(w[2]);
    Show(kernel == "drawn"     ? kernels::drawn_prepare({a, b, f, p})
         : kernel == "written" ? kernels::written_prepare({a, b, f, p})
                               : kernels::failing_prepare({a, b, f, p}));
  }
}
