// Calls a Python function of three kernels as one C++ function, and checks the
// result against plain loops.
#include <ops/decode_attention.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

namespace {

using infini::jit::Tensor;
using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Values = std::vector<float>;

constexpr size_t kBatch = 2;
constexpr size_t kHeads = 3;
constexpr size_t kWidth = 32;

void Check(Runtime::Error error) {
  if (error == Runtime::kSuccess) return;
  std::cerr << "the device's runtime reported error " << error << ": "
            << Runtime::GetErrorString(error) << '\n';
  std::exit(EXIT_FAILURE);
}

void Check(const infini::jit::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << '\n';
  std::exit(EXIT_FAILURE);
}

Values Random(size_t count) {
  static std::mt19937 engine(0);
  std::uniform_real_distribution<float> draw(-1, 1);
  Values values(count);
  for (float& value : values) value = draw(engine);
  return values;
}

float* Upload(const Values& values) {
  const size_t bytes = values.size() * sizeof(float);
  float* device = nullptr;
  Check(Runtime::Malloc(&device, bytes));
  Check(Runtime::Memcpy(device, values.data(), bytes,
                        Runtime::kMemcpyHostToDevice));
  return device;
}

// Returns one head's result.
Values Reference(const float* q, const float* k, const float* v,
                 size_t length) {
  float squares = 0;
  for (size_t i = 0; i < kWidth; ++i) squares += q[i] * q[i];
  const float scale = 1 / std::sqrt(squares + (1e-6F * kWidth));
  Values out(kWidth);
  float total = 0;
  for (size_t t = 0; t < length; ++t) {
    float score = 0;
    for (size_t i = 0; i < kWidth; ++i) score += q[i] * k[(t * kWidth) + i];
    const float weight = std::exp(score * scale);
    for (size_t i = 0; i < kWidth; ++i) out[i] += weight * v[(t * kWidth) + i];
    total += weight;
  }
  for (float& value : out) value /= total;
  return out;
}

bool AttendAndCheck(infini::jit::Workspace& workspace, size_t length) {
  const Values q = Random(kBatch * kHeads * kWidth);
  const Values k = Random(q.size() * length);
  const Values v = Random(q.size() * length);
  Values out(q.size());
  float* const buffers[] = {Upload(q), Upload(k), Upload(v), Upload(out)};

  // An operator takes a stream, a workspace for its temporary tensors, the
  // arguments, and a tensor for each result. It checks all their shapes.
  Check(ops::decode_attention(
      nullptr, workspace, Tensor{buffers[0], {kBatch, kHeads, kWidth}},
      Tensor{buffers[1], {kBatch, kHeads, length, kWidth}},
      Tensor{buffers[2], {kBatch, kHeads, length, kWidth}},
      Tensor{buffers[3], {kBatch, kHeads, kWidth}}));

  Check(Runtime::Memcpy(out.data(), buffers[3], out.size() * sizeof(float),
                        Runtime::kMemcpyDeviceToHost));
  for (float* buffer : buffers) Check(Runtime::Free(buffer));
  size_t wrong = 0;
  for (size_t row = 0; row < q.size(); row += kWidth) {
    const Values expected =
        Reference(&q[row], &k[row * length], &v[row * length], length);
    for (size_t i = 0; i < kWidth; ++i) {
      if (!(std::abs(out[row + i] - expected[i]) < 1e-4)) ++wrong;
    }
  }
  std::cout << "length " << length << ": " << wrong << " wrong, with "
            << workspace.size() << " bytes of workspace\n";
  return wrong == 0;
}

}  // namespace

int main() {
  infini::jit::Workspace workspace;  // Keep one for each stream.
  bool right = true;
  // The Python function takes another branch for lengths up to 64.
  for (const size_t length : {1, 37, 64, 203, 512}) {
    right &= AttendAndCheck(workspace, length);
  }
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
