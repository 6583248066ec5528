#include <kernels/blocked.h>
#include <kernels/gather.h>
#include <kernels/keyed.h>
#include <kernels/mixed.h>
#include <kernels/saved.h>
#include <kernels/shaped.h>
#include <kernels/split.h>
#include <kernels/spread.h>
#include <kernels/typed.h>

#include <array>
#include <tuple>
#include <utility>

#include "../support.h"

using infini::jit::Constant;
using infini::jit::DType;
using infini::jit::Pointer;

// An _args struct holds only the address of a tuple, so it must reject a
// temporary tuple.
static_assert(
    std::is_constructible_v<infini::jit::Argument, std::pair<int, int>&>);
static_assert(
    !std::is_constructible_v<infini::jit::Argument, std::pair<int, int>>);

Pointer Sized(const Buffer<int>& buffer) {
  return {buffer.get(), DType::kInt32, sizeof(int)};
}

// The arguments are pairs of strides.
SCENARIO(gather) {
  const Buffer<float> source(Counting(64));
  for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
    const Buffer<float> out(4, 0);
    const std::array strides{std::stoi(arguments[i]),
                             std::stoi(arguments[i + 1])};
    Show(kernels::gather({1}, nullptr, {out.get(), source.get(), strides}));
    const auto got = out.Read();
    Print(got[0], got[1], got[2], got[3]);
  }
}

SCENARIO(mixed) {
  const Buffer<float> seven(1, 7);
  for (const float* extra : {seven.get(), static_cast<float*>(nullptr)}) {
    const Buffer<float> out(4, 0);
    const int width = extra != nullptr ? 2 : 4;
    Show(kernels::mixed(
        {1}, nullptr, out.get(),
        std::tuple{std::pair{seven.get(), 0.5}, extra, Constant(width), 1}));
    Print(out.Read()[1], out.Read()[2]);
  }
}

SCENARIO(faulty) {
  const Buffer<float> out(4, 0);
  Show(kernels::mixed({1}, nullptr, out.get(),
                      std::tuple{1, infini::jit::Argument()}));
  Show(kernels::mixed({1}, nullptr, out.get(), std::array<int, 257>{}));
}

SCENARIO(shaped) {
  const auto grid = [](const auto& meta) {
    return meta.SHAPE[0] + meta.SHAPE.size();
  };
  const Buffer<float> out(2, 0);
  Show(kernels::shaped(grid, nullptr, out.get(), std::pair{2, 4},
                       std::tuple{DType::kFloat32, "once"}));
  Show(kernels::shaped(grid, nullptr, out.get() + 1, std::array{4},
                       std::tuple{DType::kInt32, "twice"}));
  Print(out.Read()[0], out.Read()[1]);
}

SCENARIO(keyed) {
  const Buffer<int> out(1, 0);
  for (const int first : {3, 5, 3}) {
    Show(kernels::keyed({1}, nullptr, out.get(), std::tuple{first, 7}));
    Print(out.Read()[0]);
  }
}

SCENARIO(split) {
  const auto grid = [](const auto& meta) { return meta.PARTS + 0; };
  const Buffer<int> out(1, 99);
  const Buffer<int> count(1, 99);
  for (const int value : {5, 7}) {
    Show(kernels::split(grid, nullptr, Sized(out), Sized(count), value));
    Print(out.Read()[0], count.Read()[0]);
  }
  Show(kernels::split(grid, nullptr, Sized(out), nullptr, 9));
  Print(out.Read()[0], count.Read()[0]);
  Show(kernels::split(grid, nullptr, Sized(out), count.get(), 5));
  Print(out.Read()[0], count.Read()[0]);
  Show(kernels::split({0}, nullptr, Sized(out), Sized(count), 5));
  Print(out.Read()[0], count.Read()[0]);
}

SCENARIO(split_in_graph) {
  const Buffer<int> out(1, 99);
  Runtime::Stream stream{};
  Runtime::Graph graph{};
  Runtime::GraphExec runnable{};
  MUST(Runtime::StreamCreate(&stream));
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  Show(kernels::split({2}, stream, Sized(out), nullptr, 5));
  MUST(Runtime::StreamEndCapture(stream, &graph));
  Print(out.Read()[0]);
  MUST(Runtime::GraphInstantiate(&runnable, graph));
  for (int i = 0; i < 2; ++i) MUST(Runtime::GraphLaunch(runnable, stream));
  Print(out.Read()[0]);
  MUST(Runtime::GraphExecDestroy(runnable));
  MUST(Runtime::GraphDestroy(graph));
  MUST(Runtime::StreamDestroy(stream));
}

SCENARIO(saved) {
  const Buffer<int> total(1, 99);
  const Buffer<int> state(1, 5);
  Show(kernels::saved({1}, nullptr, Sized(total), Sized(state)));
  Print(total.Read()[0], state.Read()[0]);
}

SCENARIO(blocked) {
  const Buffer<float> ones(64, 1);
  const Buffer<float> out(1, 0);
  const infini::jit::TensorDescriptor tiles{ones.get(), {8, 8}, {8, 1}, {1, 1}};
  for (const bool wide : {true, false}) {
    Show(kernels::blocked({1}, nullptr, out.get(), tiles, wide));
    Print(out.Read()[0]);
  }
}

SCENARIO(typed) {
  const Buffer<int> out(1, 0);
  const auto show = [&](const auto& x) {
    Show(kernels::typed({1}, nullptr, out.get(), x));
    Print(out.Read()[0]);
  };
  show(5), show(true), show(0.5), show(nullptr), show(out.get());
}

SCENARIO(spread) {
  const Buffer<int> out(1, 0);
  for (int i = 0; i < 2; ++i) {
    Show(kernels::spread({1}, nullptr, out.get(), 100000));
    Print(out.Read()[0]);
  }
}

int main(int count, char** words) { return RunScenario(count, words); }
