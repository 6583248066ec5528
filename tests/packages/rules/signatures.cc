// Requests one variant for each group of six arguments. Each argument is a
// letter for its kind, followed by a number. When compiling is turned off, the
// error message shows the signature.
#include <kernels/ruled.h>

#include "../support.h"

static infini::jit::Argument Read(const std::string& word) {
  const std::string number = word.substr(1);
  switch (word[0]) {
    case 'i':
      return std::stoll(number);
    case 'u':
      return std::stoull(number);
    case 'b':
      return number == "1";
    case 'f':
      return std::stod(number);
    case 'p':
      return infini::rt::support::BitCast<infini::rt::Float16*>(
          std::stoull(number));
    default:
      return nullptr;
  }
}

int main(int count, char** words) {
  for (char** w = words + 1; w < words + count; w += 6) {
    Show(kernels::ruled_prepare({Read(w[0]), Read(w[1]), Read(w[2]), Read(w[3]),
                                 Read(w[4]), Read(w[5])}));
  }
}
