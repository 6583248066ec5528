#include <kernels/fields.h>
#include <kernels/fitted.h>
#include <kernels/objects.h>
#include <kernels/seen.h>
#include <kernels/step.h>

#include <tuple>

#include "../support.h"

using infini::jit::DType;
using infini::jit::Pointer;
using infini::rt::Device;
using infini::rt::TensorView;

static TensorView View(int* data, std::size_t size, std::ptrdiff_t stride = 1,
                       Device device = Device(infini::jit::kDevice, 0)) {
  return {data, TensorView::Shape{size}, infini::rt::DataType::kInt32, device,
          TensorView::Strides{stride}};
}

// Each argument names a way to pass the input and the output. Each call has its
// own tuning key.
SCENARIO(step) {
  int key = 0;
  for (const std::string& way : arguments) {
    Buffer<int> first(8, 0), second(8, 0);
    int* x = first.get();
    const auto sized = [](int* data) {
      return Pointer(data, DType::kInt32, 16);
    };
    const auto call = [&](const auto& from, const auto& to) {
      Show(kernels::step({1}, nullptr, from, to, ++key));
    };
    if (way == "same") call(x, x);
    if (way == "shifted") call(x, x + 1);
    if (way == "apart") call(x, second.get());
    if (way == "sized") call(sized(x), sized(x));
    if (way == "sized-shifted") call(sized(x), sized(x + 1));
    if (way == "sized-output") call(x, sized(x + 1));
    if (way == "view") call(View(x, 4), View(x, 4));
    if (way == "strided") call(View(x, 4, 2), View(x, 4, 2));
    const auto values = (way == "apart" ? second : first).Read();
    Print(values[0], values[1], values[2], values[3], values[4]);
  }
}

// Each argument is a value of n. A "0" before it makes the grid empty.
SCENARIO(fitted) {
  int value = 0;
  for (const std::string& word : arguments) {
    Buffer<int> out(1, 9);
    const auto grid = [&](const auto& meta) {
      return infini::jit::Grid{word[0] != '0' ? 1 : 0, meta.PARTS};
    };
    Show(kernels::fitted(grid, nullptr, View(out.get(), 1), std::stoi(word),
                         ++value));
    Print(out.Read()[0]);
  }
}

SCENARIO(fitted_with_gaps) {
  Buffer<int> out(3, 9);
  Show(kernels::fitted({1}, nullptr, View(out.get(), 2, 2), 8, 1));
  Print(out.Read()[0], out.Read()[1]);
}

SCENARIO(seen) {
  Buffer<int> out(1, 0);
  const auto call = [&](const auto&... more) {
    Show(kernels::seen({1}, nullptr, out.get(), more...));
    Print(out.Read()[0]);
  };
  const std::vector<int> nothing;
  call(out.get());
  call(out.get(), 3);
  call(Pointer(nothing.data(), DType::kInt32, 0));
  call(Pointer(nullptr, DType::kInt32));
}

SCENARIO(elsewhere) {
  Buffer<int> out(1, 0);
  const bool on_host = infini::jit::kDevice == Device::Type::kCpu;
  const Device other = on_host ? Device(Device::Type::kNvidia, 0)
                               : Device(infini::jit::kDevice, 1);
  for (const TensorView& x : {View(out.get(), 1), View(out.get(), 1, 1, other),
                              View(out.get(), 0, 1, other)}) {
    Print(kernels::seen({1}, nullptr, View(out.get(), 1), x).ok());
  }
  Show(kernels::seen({1}, nullptr, out.get(), View(out.get(), 1, 1, other)));
}

SCENARIO(fields) {
  Buffer<int> out(1, 0);
  Show(kernels::fields({1}, nullptr, out.get(),
                       std::tuple(3, std::tuple(4, 2))));
  Print(out.Read()[0]);
  Show(kernels::fields({1}, nullptr, out.get(), std::tuple(3, 4, 2)));
}

SCENARIO(objects) {
  Buffer<int> out(1, 0), other(1, 0);
  const auto call = [&](const auto& grid, int* x, int n) {
    Show(kernels::objects(grid, nullptr, out.get(), x, n));
    Print(out.Read()[0]);
  };
  call([](const auto& meta) { return meta.SPEED; }, out.get(), 3);
  call([](const auto& meta) { return 8 / meta.PART; }, out.get(), 5);
  call([](const auto& meta) { return meta.PART ? 1 : 0; }, other.get(), 6);
  call([](const auto& meta) { return 8 / meta.PART; }, out.get(), 3);
  call([](const auto& meta) { return 2 * meta.SIDE[0]; }, out.get(), 5);
}

int main(int count, char** words) { return RunScenario(count, words); }
