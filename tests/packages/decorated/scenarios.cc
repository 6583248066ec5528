#include <kernels/applied.h>
#include <kernels/bare.h>
#include <kernels/bump.h>
#include <kernels/count.h>
#include <kernels/crowded.h>
#include <kernels/pruned.h>
#include <kernels/spin.h>
#include <kernels/tile.h>
#include <kernels/total.h>

#include <numeric>
#include <thread>

#include "../support.h"

using infini::jit::DType;
using infini::jit::Pointer;
using infini::jit::TensorDescriptor;

static auto Covering(int n) {
  return [n](const auto& meta) { return (n + meta.BLOCK - 1) / meta.BLOCK; };
}

static Pointer Sized(const Buffer<float>& buffer, int n) {
  return {buffer.get(), DType::kFloat32, n * sizeof(float)};
}

// Each argument is a size. A "+" before the size adds a bias of 1000.
SCENARIO(total) {
  for (const std::string& word : arguments) {
    const int n = std::stoi(word);
    Buffer<float> x(Counting(4096)), bias(1, 1000), out(2, -1);
    kernels::total_meta seen;
    const auto grid = [&](const auto& meta) {
      seen = meta;
      return 1;
    };
    Show(kernels::total(grid, nullptr, x.get(),
                        word[0] == '+' ? bias.get() : nullptr, out.get(), n));
    Print(out.Read()[0], out.Read()[1], seen.BLOCK, seen.num_warps);
  }
}

// Prints the first element, the last element, and the element after the last.
SCENARIO(bump) {
  for (const std::string& word : arguments) {
    const int n = std::stoi(word);
    Buffer<float> data(n + 64, 5);
    Show(kernels::bump(Covering(n), nullptr, data.get(), Sized(data, n),
                       nullptr, n));
    const auto values = data.Read();
    Print(values[0], values[n > 0 ? n - 1 : 0], values[n]);
  }
}

SCENARIO(bump_unsized) {
  Buffer<float> data(100, 5);
  Show(kernels::bump(Covering(100), nullptr, data.get(), data.get(), nullptr,
                     100));
  Print(data.Read()[0]);
}

SCENARIO(bump_from_threads) {
  std::vector<std::thread> threads;
  std::vector<float> sums(8);
  for (float& sum : sums) {
    threads.emplace_back([&sum] {
      Buffer<float> data(100, 5);
      Show(kernels::bump(Covering(100), nullptr, data.get(), Sized(data, 100),
                         nullptr, 100));
      const auto values = data.Read();
      sum = std::accumulate(values.begin(), values.end(), 0.0F);
    });
  }
  for (auto& thread : threads) thread.join();
  for (const float sum : sums) Print(sum);
}

// The argument says what comes before the capture: nothing, prepare or launch.
SCENARIO(bump_captured) {
  Buffer<float> data(100, 5);
  kernels::bump_args args{data.get(), Sized(data, 100), nullptr, 100};
  Runtime::Stream stream;
  MUST(Runtime::StreamCreate(&stream));
  if (arguments[0] == "prepare") Show(kernels::bump_prepare(args));
  if (arguments[0] == "launch")
    Show(kernels::bump(Covering(100), stream, args));
  Print(data.Read()[0]);
  Runtime::Graph graph;
  Runtime::GraphExec exec;
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  Show(kernels::bump(Covering(100), stream, args));
  MUST(Runtime::StreamEndCapture(stream, &graph));
  MUST(Runtime::GraphInstantiate(&exec, graph));
  for (int i = 0; i < 3; ++i) MUST(Runtime::GraphLaunch(exec, stream));
  Print(data.Read()[0]);
  MUST(Runtime::GraphExecDestroy(exec));
  MUST(Runtime::GraphDestroy(graph));
  MUST(Runtime::StreamDestroy(stream));
}

SCENARIO(count) {
  for (const std::string& word : arguments) {
    const int n = std::stoi(word);
    Buffer<float> ones(n, 1), out(1, 0);
    Show(kernels::count(Covering(n), nullptr, ones.get(), Sized(out, 1), n));
    Print(out.Read()[0]);
  }
}

// Doubles a buffer of ones in place. Prints the last element and the sum.
SCENARIO(bare) {
  for (const std::string& word : arguments) {
    const int n = std::stoi(word);
    Buffer<float> data(n, 1), out(1, 0);
    Show(kernels::bare(Covering(n), nullptr, Sized(data, n), Sized(out, 1), n));
    Print(data.Read().back(), out.Read()[0]);
  }
}

// Prints which config ran. A "d" before a size selects a buffer of doubles.
SCENARIO(spin) {
  for (const std::string& word : arguments) {
    Buffer<float> floats(2, -1);
    Buffer<double> doubles(2, -1);
    if (word[0] == 'd') {
      Show(kernels::spin({1}, nullptr,
                         Pointer(doubles.get(), DType::kFloat64, 16),
                         std::stoi(&word[1])));
    } else {
      Show(kernels::spin({1}, nullptr, Sized(floats, 2), std::stoi(word)));
    }
    Print(word[0] == 'd' ? doubles.Read()[0] : floats.Read()[0]);
  }
}

SCENARIO(pruned) {
  for (const std::string& word : arguments) {
    Buffer<float> out(1, -1);
    Show(kernels::pruned({1}, nullptr, out.get(), std::stoi(word)));
    Print(out.Read()[0]);
  }
}

SCENARIO(crowded) {
  Buffer<float> out(64, 0);
  Show(kernels::crowded({1}, nullptr, out.get()));
}

SCENARIO(applied) {
  Buffer<float> out(1, 0);
  Show(kernels::applied({1}, nullptr, out.get()));
  Print(out.Read()[0]);
}

// Doubles the first 37 rows of a matrix whose rows are 64 elements apart. The
// source's descriptor has `columns` columns, and the target's has 52.
SCENARIO(tile) {
  const int side = std::stoi(arguments[0]);
  const int columns = std::stoi(arguments[1]);
  const auto padding = arguments.size() > 2 ? infini::jit::Padding::kNan
                                            : infini::jit::Padding::kZero;
  Buffer<float> source(Counting(40 * 64)), target(40 * 64, -1);
  const TensorDescriptor from(source.get(), {37, columns}, {64, 1}, {8, side},
                              padding);
  const std::vector<size_t> shape = {37, 52};
  const infini::jit::Grid grid{5, 64 / side};
  for (int turn = 0; turn < 2; ++turn) {
    Show(kernels::tile(grid, nullptr, from, 2.0,
                       TensorDescriptor({target.get(), DType::kFloat32}, shape,
                                        {64, 1}, {8, side})));
  }
  const auto values = target.Read();
  Print(values[1], values[(36 * 64) + 47], values[(36 * 64) + 51],
        values[(36 * 64) + 52], values[37 * 64]);
}

SCENARIO(rounded) {
  Buffer<float> source(64, 1 + 0x1p-13F), target(64, 0);
  for (const bool to_tf32 : {false, true}) {
    Show(kernels::tile({1}, nullptr,
                       TensorDescriptor(source.get(), {8, 8}, {8, 1}, {8, 8},
                                        infini::jit::Padding::kZero, to_tf32),
                       1.0,
                       TensorDescriptor(target.get(), {8, 8}, {8, 1}, {8, 8})));
    Print(target.Read()[0]);
  }
}

SCENARIO(bad_descriptors) {
  Buffer<float> data(1024, 0);
  Buffer<int> whole(1024, 0);
  float* base = data.get();
  const TensorDescriptor good(base, {8, 8}, {8, 1}, {8, 8});
  for (const TensorDescriptor& bad : std::vector<TensorDescriptor>{
           {base + 1, {8, 8}, {8, 1}, {8, 8}},
           {base, {8, 8}, {9, 1}, {8, 8}},
           {base, {8, 8}, {8, 2}, {8, 8}},
           {base, {8, 0}, {8, 1}, {8, 8}},
           {base, {8, 8}, {8, 1}, {8, 6}},
           {base, {8, 8}, {1}, {8, 8}},
           {base, {1, 1, 1, 1, 1, 1}, {4, 4, 4, 4, 4, 1}, {1, 1, 1, 1, 1, 4}},
           {whole.get(), {8, 8}, {8, 1}, {8, 8}, infini::jit::Padding::kNan},
       }) {
    Show(kernels::tile({1}, nullptr, good, 1.0, bad));
  }
}

int main(int count, char** words) { return RunScenario(count, words); }
