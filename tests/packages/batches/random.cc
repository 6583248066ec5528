// Runs the same random launches in three ways: as plain loops on the host, on a
// stream, and as batches.
#include <kernels/mix.h>
#include <kernels/mix_with.h>
#include <kernels/own_tiles.h>
#include <kernels/paired.h>
#include <kernels/summed.h>
#include <kernels/tiled.h>

#include <algorithm>
#include <random>
#include <utility>

#include "../support.h"

namespace {

using infini::jit::DType;
using infini::jit::Grid;
using infini::jit::Pointer;
using infini::jit::TensorDescriptor;
using State = std::vector<unsigned>;

constexpr int kRows = 4;
constexpr int kWidth = 256;

// `kind` decides which variant a call uses. The other fields change from step
// to step.
struct Call {
  char kind;
  int row, number, x, y;

  // The kinds 'o' and 'a' get the hints "equal to 1" and "multiple of 16". The
  // value for the other kinds has no hint.
  int value() const {
    return kind == 'o' ? 1 : kind == 'a' ? number * 16 : (number * 2) + 3;
  }
  int other_row() const { return (row + 1) % kRows; }
};
using Step = std::vector<Call>;

// Most steps repeat an earlier sequence, with none, some or all of its calls
// changed.
std::vector<Step> RandomSteps(unsigned seed, const std::string& kinds,
                              int count) {
  std::mt19937 engine(seed);
  const auto below = [&](size_t end) {
    return static_cast<int>(engine() % end);
  };
  const auto draw = [&](char kind) {
    return Call{kind, below(kRows), below(1000), 1 + below(4), 1 + below(2)};
  };
  std::vector<Step> sequences(1 + below(6));
  std::vector<Step> steps;
  while (static_cast<int>(steps.size()) < count) {
    Step& step = sequences[below(sequences.size())];
    if (step.empty() || below(8) == 0) {
      step.resize(below(2) == 0 ? below(6) : below(150));
      const std::string some = kinds.substr(0, 1 + below(kinds.size()));
      for (Call& call : step) call = draw(some[below(some.size())]);
    }
    const int tenths = std::vector{0, 1, 10}[below(3)];
    for (Call& call : step) {
      if (below(10) < tenths) call = draw(call.kind);
    }
    steps.push_back(step);
    // An empty grid removes a launch from the sequence.
    if (!step.empty() && below(10) == 0) steps.back()[0].x = 0;
  }
  return steps;
}

void OnHost(const Call& call, State& all) {
  unsigned* state = &all[call.row * kWidth];
  const unsigned value = call.value();
  if (call.kind == 'z') state[0] = call.x == 0 ? 0 : (value + (value % 2)) * 4;
  if (call.x == 0 || call.kind == 'z') return;
  if (call.kind == 'p') {
    state[0] = (state[0] * value) + 5;
  } else if (call.kind == 't') {
    const unsigned* source = &all[call.other_row() * kWidth];
    for (int i = 0; i < 32; ++i) state[i] = (state[i] * 3) + source[i] + value;
  } else if (call.kind == 's') {
    for (int i = 0; i < 32; ++i) state[i] = (state[i] * 7) + 1;
  } else {
    for (int i = 0; i < std::min(call.x * call.y * 32, call.number % kWidth);
         ++i) {
      state[i] = (state[i] * (call.kind == 'f' ? 5 : 3)) + value;
    }
  }
}

template <typename Queue>
infini::jit::Status Launch(const Call& call, unsigned* all, Queue&& queue) {
  unsigned* state = all + (call.row * kWidth);
  const Grid grid{call.x, call.y};
  const Grid one{call.x == 0 ? 0 : 1};
  const int n = call.number % kWidth;
  const auto row = [&](int number) {
    return TensorDescriptor(all + (number * kWidth), {1, 32}, {32, 1}, {1, 32});
  };
  switch (call.kind) {
    case 'p':
      return kernels::paired(one, queue, state, std::pair{call.value(), 5});
    case 'z':
      return kernels::summed(
          [&](const auto& meta) { return one.x * meta.PARTS; }, queue,
          Pointer{state, DType::kUInt32, sizeof(*state)}, call.value());
    case 't':
      return kernels::tiled(one, queue, row(call.other_row()), call.value(),
                            row(call.row));
    case 's':
      return kernels::own_tiles(one, queue, state);
    case 'c':
      return kernels::mix_with(grid, queue, state, call.value(), n, 3, 2, false,
                               false);
    case 'g':
      return kernels::mix_with(grid, queue, state, call.value(), n, 3, 1, true,
                               false);
    default:
      return kernels::mix(grid, queue, state, call.value(), n,
                          call.kind == 'f' ? 5 : 3);
  }
}

}  // namespace

// The arguments are the kinds of call, the number of steps for each seed, and
// the seeds. For each seed, prints whether the stream's results match the
// host's results, and then whether the batches' results match them.
SCENARIO(random) {
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  const State start(kRows * kWidth, 1);
  const Buffer<unsigned> buffer(start);
  for (size_t i = 2; i < arguments.size(); ++i) {
    const auto steps = RandomSteps(std::stoi(arguments[i]), arguments[0],
                                   std::stoi(arguments[1]));
    State expected = start;
    for (const Step& step : steps) {
      for (const Call& call : step) OnHost(call, expected);
    }
    const auto is_right = [&](auto run_step) {
      MUST(Runtime::Memcpy(buffer.get(), start.data(), start.size() * 4,
                           Runtime::kMemcpyHostToDevice));
      MUST(Runtime::DeviceSynchronize());
      // The host does not wait between steps, so graphs change while they run.
      for (const Step& step : steps) run_step(step);
      return buffer.Read() == expected;
    };
    const bool on_stream = is_right([&](const Step& step) {
      for (const Call& call : step) Show(Launch(call, buffer.get(), stream));
    });
    infini::jit::Batch batch;
    const bool in_batches = is_right([&](const Step& step) {
      for (const Call& call : step) Show(Launch(call, buffer.get(), batch));
      Show(batch.Submit(stream));
    });
    Print(on_stream, in_batches);
  }
  MUST(Runtime::StreamDestroy(stream));
}
