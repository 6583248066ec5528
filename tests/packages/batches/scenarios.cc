#include <kernels/mix.h>
#include <kernels/summed.h>
#include <on_host/mix.h>

#include <thread>
#include <utility>

#include "../support.h"

using infini::jit::Batch;
using infini::jit::DType;
using infini::jit::Pointer;

bool MixInLibrary(Batch& batch, unsigned* state, int value);

namespace {

// FACTOR is 1, so each launch only adds `value` to the state.
void AddMany(Batch& batch, unsigned* state, int count, int value = 3) {
  for (int i = 0; i < count; ++i) {
    Show(kernels::mix({1}, batch, state, value, 1, 1));
  }
}

Pointer Sized(const Buffer<unsigned>& buffer) {
  return {buffer.get(), DType::kUInt32, sizeof(unsigned)};
}

}  // namespace

SCENARIO(waits) {
  const Buffer<unsigned> state(1, 0);
  Batch batch;
  Show(batch.Submit(nullptr));
  AddMany(batch, state.get(), 4);
  Print(batch.size(), state.Read()[0]);
  Batch moved = std::move(batch);
  Show(moved.Submit(nullptr));
  Show(moved.Submit(nullptr));
  Print(moved.size(), state.Read()[0]);
  AddMany(moved, state.get(), 4);
  moved.Clear();
  AddMany(moved, state.get(), 1);
  batch = std::move(moved);
  std::thread([&] { Show(batch.Submit(nullptr)); }).join();
  AddMany(batch, state.get(), 4);
  Print(batch.size(), state.Read()[0]);
}

// The failing calls are between two calls that succeed.
SCENARIO(failures) {
  const Buffer<unsigned> state(1, 0), total(1, 9);
  Batch batch;
  AddMany(batch, state.get(), 1);
  Show(kernels::mix({-1}, batch, state.get(), 3, 1, 1));
  Show(kernels::mix({1}, batch, kernels::mix_args{}));
  Show(kernels::mix({1}, batch, state.get(), 3, 1, "text"));
  Show(kernels::summed({1}, batch, total.get(), 2));
  // This grid is rejected after the config's pre_hook was added to the batch.
  Show(kernels::summed({INT32_MAX, INT32_MAX, INT32_MAX}, batch, Sized(total),
                       2));
  Show(kernels::mix({INT32_MAX, INT32_MAX, INT32_MAX}, batch, state.get(), 3, 1,
                    1));
  AddMany(batch, state.get(), 1);
  Print(batch.size());
  Show(batch.Submit(nullptr));
  Print(state.Read()[0], total.Read()[0]);
}

SCENARIO(untuned) {
  const Buffer<unsigned> total(1, 9);
  const auto parts = [](const auto& meta) { return meta.PARTS * 1; };
  Batch batch;
  Show(kernels::summed(parts, batch, Sized(total), 2));
  Print(batch.size(), total.Read()[0]);
  Show(kernels::summed(parts, nullptr, Sized(total), 2));
  Show(kernels::summed(parts, batch, Sized(total), 4));
  Show(batch.Submit(nullptr));
  Print(total.Read()[0]);
}

SCENARIO(full) {
  const Buffer<unsigned> state(1, 0);
  Batch batch;
  infini::jit::Status status;
  while (status.ok()) status = kernels::mix({1}, batch, state.get(), 3, 1, 1);
  Show(status);
  batch.Clear();
  AddMany(batch, state.get(), 1);
  Show(batch.Submit(nullptr));
  Print(state.Read()[0]);
}

// The shared library adds the first launch, so the library's copy of the
// runtime submits the batch.
SCENARIO(libraries) {
  const Buffer<unsigned> state(1, 0);
  Batch batch;
  for (int value : {3, 5, 7}) {
    for (int i = 0; i < 2; ++i) {
      MUST(!MixInLibrary(batch, state.get(), value));
      AddMany(batch, state.get(), 1, value);
    }
    Show(batch.Submit(nullptr));
  }
  Print(state.Read()[0]);
}

SCENARIO(captured) {
  const Buffer<unsigned> state(1, 0);
  Runtime::Stream stream = nullptr;
  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  Batch batch;
  const auto step = [&](int value) {
    AddMany(batch, state.get(), 10, value);
    Show(batch.Submit(stream));
  };
  step(3);
  step(3);
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  step(101);
  MUST(Runtime::StreamEndCapture(stream, &graph));
  step(3);
  Print(state.Read()[0]);
  MUST(Runtime::GraphInstantiate(&exec, graph));
  for (int i = 0; i < 2; ++i) MUST(Runtime::GraphLaunch(exec, stream));
  Print(state.Read()[0]);
  MUST(Runtime::GraphExecDestroy(exec));
  MUST(Runtime::GraphDestroy(graph));
  MUST(Runtime::StreamDestroy(stream));
}

// Each batch is destroyed while its graphs are still queued on two streams.
SCENARIO(destroyed) {
  const Buffer<unsigned> states(8, 0);
  Runtime::Stream streams[2] = {};
  for (auto& stream : streams) MUST(Runtime::StreamCreate(&stream));
  for (int round = 0; round < 5; ++round) {
    Batch batch;
    for (int step = 0; step < 10; ++step) {
      AddMany(batch, states.get() + (step % 2 * 4), 500, (2 * step) + 3);
      Show(batch.Submit(streams[step % 2]));
    }
  }
  Print(states.Read()[0], states.Read()[4]);
  for (auto& stream : streams) MUST(Runtime::StreamDestroy(stream));
}

SCENARIO(patched) {
  const Buffer<unsigned> state(1, 0);
  Batch batch;
  for (int step = 0; step < 200; ++step) {
    AddMany(batch, state.get(), 3, 3 + (2 * step));
    Show(batch.Submit(nullptr));
  }
}

// This scenario needs an accelerator. The optional argument is the number of a
// second card.
SCENARIO(two_devices) {
  const Buffer<unsigned> state(1, 0);
  alignas(16) unsigned on_host[1] = {};
  Batch batch;
  AddMany(batch, state.get(), 1);
  Show(on_host::mix({1}, batch, &on_host[0], 5, 1, 1));
  if (!arguments.empty()) {
    MUST(Runtime::SetDevice(std::stoi(arguments[0])));
    AddMany(batch, state.get(), 1);
    Show(batch.Submit(nullptr));
    MUST(Runtime::SetDevice(0));
  }
  Print(batch.size());
  Show(batch.Submit(nullptr));
  Show(on_host::mix({1}, batch, &on_host[0], 5, 1, 1));
  Show(batch.Submit(nullptr));
  Print(on_host[0]);
}

#if defined(WITH_NVIDIA)
SCENARIO(reset) {
  Batch batch;
  for (int life = 0; life < 2; ++life) {
    {
      const Buffer<unsigned> state(1, 0);
      for (int step = 0; step < 3; ++step) {
        AddMany(batch, state.get(), 10);
        Show(batch.Submit(nullptr));
      }
      Print(state.Read()[0]);
      AddMany(batch, state.get(), 10);
    }
    MUST(cudaDeviceReset());
    Show(batch.Submit(nullptr));
    batch.Clear();
  }
}
#endif

int main(int count, char** words) { return RunScenario(count, words); }
