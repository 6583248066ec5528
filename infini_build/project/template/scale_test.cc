// Scales a vector on the build's device, and checks the result.
#include <kernels/scale.h>

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;

static void Require(bool holds, const std::string& complaint) {
  if (holds) return;
  std::cerr << complaint << '\n';
  std::exit(EXIT_FAILURE);
}

int main() {
  constexpr int kCount = 1000;
  constexpr size_t kBytes = kCount * sizeof(float);
  std::vector<float> host(kCount);
  std::iota(host.begin(), host.end(), 0.0F);

  float* values = nullptr;
  Require(
      Runtime::Malloc(&values, kBytes) == Runtime::kSuccess &&
          Runtime::Memcpy(values, host.data(), kBytes,
                          Runtime::kMemcpyHostToDevice) == Runtime::kSuccess,
      "cannot copy to the device. Run: infini-build doctor");

  const auto grid = [](const auto& meta) {
    return (kCount + meta.BLOCK - 1) / meta.BLOCK;
  };
  const auto status = kernels::scale(grid, nullptr, values, 3.0F, kCount);
  Require(status.ok(), status.message());

  Require(Runtime::Memcpy(host.data(), values, kBytes,
                          Runtime::kMemcpyDeviceToHost) == Runtime::kSuccess &&
              Runtime::Free(values) == Runtime::kSuccess,
          "the kernel failed on the device");
  for (int i = 0; i < kCount; ++i) {
    Require(host[i] == static_cast<float>(3 * i),
            "element " + std::to_string(i) + " is wrong");
  }
  std::cout << "All " << kCount << " elements are right.\n";
}
