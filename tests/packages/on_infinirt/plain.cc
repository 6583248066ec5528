// This program does not call a toolkit itself, and includes only InfiniRT's own
// header.
#include <infini/rt.h>

#include <cstdio>

int main() {
  using Driver = infini::rt::driver::Driver<infini::rt::Device::Type::kHygon>;
  std::printf("%d %d", infini::rt::OnlyInInfiniRT(), int{Driver::kSuccess});
}
