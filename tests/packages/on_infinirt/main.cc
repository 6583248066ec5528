#include <cpu/add.h>
#include <hygon/add.h>

#include <iostream>

int main() {
  constexpr auto kHygon = infini::rt::Device::Type::kHygon;
  float* x = nullptr;
  if (infini::rt::runtime::Runtime<kHygon>::Malloc(&x, 64) != cudaSuccess)
    return 1;
  x[2] = 5;  // The stand-in's memory is the host's.
  // InfiniRT's CPU stream is not ours, and must not be read as one.
  void* foreign = infini::rt::support::BitCast<void*>(std::uintptr_t{1});
  std::cout << hygon::add({1}, nullptr, x, x, x, 3).message()
            << cpu::add({1}, foreign, x, x, x, 3).message() << x[2] << ' '
            << infini::rt::OnlyInInfiniRT() << ' '
            << infini::rt::driver::Driver<kHygon>::kSuccess;
}
