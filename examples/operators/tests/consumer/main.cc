// Uses the installed library on each device that the library supports. The size
// is not a multiple of 16, so the launcher uses the variant without hints.
#include <infini/jit.h>
#include <operators/operators.h>

#include <cstdlib>
#include <iostream>

template <operators::Device::Type kDev>
bool DoubleOn() {
  using Runtime = infini::rt::runtime::Runtime<kDev>;
  constexpr int kSize = 1001;
  float* data = nullptr;
  float last = 0;
  if (Runtime::Malloc(&data, kSize * sizeof(float)) != Runtime::kSuccess) {
    std::cerr << "cannot allocate memory on the device\n";
    return false;
  }
  const operators::Vector x{kDev, operators::DataType::kFloat32, data, kSize};
  std::cerr << operators::Fill(x, 21) << operators::Add(x, x, x, nullptr);
  const auto copied = Runtime::Memcpy(&last, data + kSize - 1, sizeof(last),
                                      Runtime::kMemcpyDeviceToHost);
  const auto freed = Runtime::Free(data);
  std::cout << operators::Device::StringFromType(kDev) << ": 21 + 21 = " << last
            << '\n';
  return copied == Runtime::kSuccess && freed == Runtime::kSuccess &&
         last == 42;
}

int main() {
  const bool right = DoubleOn<operators::Device::Type::kCpu>() &&
                     DoubleOn<infini::jit::kDevice>();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
