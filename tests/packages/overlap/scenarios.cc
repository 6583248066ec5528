// Runs random chains of launches as plain loops on the host, on a stream, as
// batches, and in captures.
#include <ours/add_up.h>
#include <ours/described.h>
#include <ours/fill.h>
#include <ours/late_reader.h>
#include <ours/leaves.h>
#include <ours/mirror.h>
#include <ours/mirror_with.h>
#include <ours/reads_early.h>
#include <theirs/mirror.h>
#include <theirs/reads_early.h>

#include <numeric>
#include <random>

#include "../support.h"

namespace {

using State = std::vector<unsigned>;

constexpr int kRows = 4;
constexpr int kWidth = 1024;
constexpr int kBlock = 128;
constexpr char kCopy = '=';

// Capital letters are the kernels that have no OVERLAP.
struct Call {
  char kind;
  int source, target, rounds;
};
using Step = std::vector<Call>;

// The steps have the same kinds of call, so a batch updates its graphs.
std::vector<Step> RandomSteps(unsigned seed, const std::string& kinds) {
  std::mt19937 engine(seed);
  const auto below = [&](size_t end) {
    return static_cast<int>(engine() % end);
  };
  std::string order(20 + below(100), 'm');
  const std::string some = kinds.substr(0, 1 + below(kinds.size()));
  for (char& kind : order) kind = below(3) ? some[below(some.size())] : 'm';
  std::vector<Step> steps(5);
  int last = 0;
  int before_last = 1;
  for (Step& step : steps) {
    for (const char kind : order) {
      int source = below(8) ? last : below(kRows);
      if (kind == 'E') source = before_last == last ? last ^ 1 : before_last;
      const int target = (source + 1 + below(kRows - 1)) % kRows;
      step.push_back({kind, source, target, below(2) ? below(4000) : 0});
      before_last = last;
      last = target;
    }
  }
  return steps;
}

// The same as `rounds` times value * 3 + 1.
unsigned Slowly(unsigned value, int rounds) {
  static const auto kTerms = [] {
    std::vector<std::pair<unsigned, unsigned>> terms(4000, {1, 0});
    for (size_t i = 1; i < terms.size(); ++i) {
      terms[i] = {terms[i - 1].first * 3, (terms[i - 1].second * 3) + 1};
    }
    return terms;
  }();
  return (value * kTerms[rounds].first) + kTerms[rounds].second;
}

void OnHost(const Call& call, State& all) {
  const unsigned* source = &all[call.source * kWidth];
  unsigned* target = &all[call.target * kWidth];
  for (int i = 0; i < kWidth && call.kind != 'l'; ++i) {
    const int block = i / kBlock;
    const int mirrored = call.kind == 'd'
                             ? ((7 - block) * kBlock) + (i % kBlock)
                             : kWidth - 1 - i;
    if (call.kind == kCopy) {
      target[i] = source[i];
    } else if (call.kind == 'f') {
      target[i] = call.rounds;
    } else if (call.kind == 'r') {
      target[i] = source[Slowly(i, call.rounds) % kWidth];
    } else if (call.kind == 'a') {
      if (block % 2 == 1) target[i % kBlock] += Slowly(source[i], call.rounds);
    } else {
      target[i] = Slowly(source[mirrored], call.rounds);
    }
  }
}

template <typename Queue>
infini::jit::Status Launch(const Call& call, unsigned* all, Queue& queue) {
#define WITH(kernel, ...)                                        \
  kernel({kWidth / kBlock}, queue, all + (call.source * kWidth), \
         all + (call.target * kWidth), __VA_ARGS__)
  const int rounds = call.rounds;
  switch (call.kind) {
    case 'f':
      return WITH(ours::fill, rounds);
    case 'r':
      return WITH(ours::late_reader, rounds);
    case 'a':
      return WITH(ours::add_up, rounds);
    case 'l':
      return WITH(ours::leaves, rounds);
    case 'd':
      return WITH(ours::described, rounds);
    case 'e':
      return WITH(ours::reads_early, rounds);
    case 'c':
      return WITH(ours::mirror_with, rounds, 2, false, false);
    case 'g':
      return WITH(ours::mirror_with, rounds, 1, true, false);
    case 'p':
      return WITH(ours::mirror_with, rounds, 1, false, true);
    case 'M':
      return WITH(theirs::mirror, rounds);
    case 'E':
      return WITH(theirs::reads_early, rounds);
    default:
      return WITH(ours::mirror, rounds);
  }
}

}  // namespace

// The arguments are the kinds of call, and the number of seeds. For each seed,
// prints how many steps were wrong on a stream, in batches and in captures.
SCENARIO(chains) {
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  const Buffer<unsigned> buffer(kRows * kWidth, 0);
  for (int seed = 0; seed < std::stoi(arguments[1]); ++seed) {
    const auto steps = RandomSteps(seed, arguments[0]);
    infini::jit::Batch batch;
    const auto submit = [&](const Step& step, auto& queue) {
      for (const Call& call : step) {
        if (call.kind != kCopy) {
          Show(Launch(call, buffer.get(), queue));
          continue;
        }
        Show(batch.Submit(stream));
        MUST(Runtime::MemcpyAsync(buffer.get() + (call.target * kWidth),
                                  buffer.get() + (call.source * kWidth),
                                  kWidth * 4, Runtime::kMemcpyDeviceToDevice,
                                  stream));
      }
      Show(batch.Submit(stream));
    };
    const auto wrong = [&](auto run) {
      int count = 0;
      for (const Step& step : steps) {
        State state(kRows * kWidth);
        std::iota(state.begin(), state.end(), seed);
        MUST(Runtime::Memcpy(buffer.get(), state.data(), state.size() * 4,
                             Runtime::kMemcpyHostToDevice));
        MUST(Runtime::DeviceSynchronize());
        run(step);
        for (const Call& call : step) OnHost(call, state);
        count += buffer.Read() != state;
      }
      return count;
    };
    const int on_stream = wrong([&](const Step& s) { submit(s, stream); });
    const int in_batches = wrong([&](const Step& s) { submit(s, batch); });
    const int captured = wrong([&](const Step& step) {
      Runtime::Graph graph = nullptr;
      Runtime::GraphExec executable = nullptr;
      MUST(Runtime::StreamBeginCapture(stream,
                                       Runtime::kStreamCaptureModeGlobal));
      submit(step, stream);
      MUST(Runtime::StreamEndCapture(stream, &graph));
      MUST(Runtime::GraphInstantiate(&executable, graph));
      MUST(Runtime::GraphLaunch(executable, stream));
      MUST(Runtime::StreamSynchronize(stream));
      MUST(Runtime::GraphExecDestroy(executable));
      MUST(Runtime::GraphDestroy(graph));
    });
    Print(on_stream, in_batches, captured);
  }
  MUST(Runtime::StreamDestroy(stream));
}

int main(int count, char** words) { return RunScenario(count, words); }
