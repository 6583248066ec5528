#include <cpu/add.h>
#include <hygon/add.h>
#include <tuned/add.h>

#include <iostream>

int main() {
  constexpr auto kHygon = infini::rt::Device::Type::kHygon;
  float* x = nullptr;
  if (infini::rt::runtime::Runtime<kHygon>::Malloc(&x, 64) != cudaSuccess)
    return 1;
  x[2] = 5;  // The stand-in's device memory is host memory.
  const auto view = [x](infini::rt::Device::Type type) {
    return infini::rt::TensorView{
        {1}, infini::rt::DataType::kFloat32, x, {type}};
  };
  constexpr auto kCpu = infini::rt::Device::Type::kCpu;
  // InfiniRT's CPU stream has a different type from our CPU stream, so the
  // launcher must not read it.
  void* foreign = infini::rt::support::BitCast<void*>(std::uintptr_t{1});
  std::cout << hygon::add({1}, nullptr, view(kHygon), x, x, 3).message()
            << cpu::add({1}, foreign, x, view(kCpu), x, 3).message()
            << tuned::add({1}, foreign, x, x, x + 4, 3).message() << x[6] << ' '
            << infini::rt::OnlyInInfiniRT() << ' '
            << infini::rt::driver::Driver<kHygon>::kSuccess;
}
