// Scenarios for threads, graphs, cards, and the memory that a launch needs.
#include <dlfcn.h>
#include <frozen/add.h>
#include <kernels/add.h>
#include <kernels/bump.h>
#include <kernels/copy_rows.h>
#include <kernels/put_plain.h>
#include <kernels/rendezvous.h>
#include <kernels/reverse.h>
#include <kernels/square.h>
#include <kernels/square_with.h>
#include <on-host/put.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "../support.h"

namespace {

// Captures `work` in a graph, calls `between`, and then replays the graph.
template <typename Work, typename Between>
void Replay(int times, Work work, Between between) {
  Runtime::Stream stream = nullptr;
  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  work(stream);
  MUST(Runtime::StreamEndCapture(stream, &graph));
  MUST(Runtime::GraphInstantiate(&exec, graph));
  MUST(Runtime::GraphDestroy(graph));
  between();
  for (int i = 0; i < times; ++i) MUST(Runtime::GraphLaunch(exec, stream));
  MUST(Runtime::StreamSynchronize(stream));
  MUST(Runtime::GraphExecDestroy(exec));
  MUST(Runtime::StreamDestroy(stream));
}

void AddOnce() {
  const Buffer<float> x(16, 2);
  Show(kernels::add({1}, nullptr, x.get(), x.get(), x.get(), 16));
  Print(x.Read()[15]);
}

int CountLines(const char* path, const char* part) {
  std::ifstream file(path);
  int count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.find(part) != std::string::npos) ++count;
  }
  return count;
}

}  // namespace

SCENARIO(first_launch_in_capture) {
  const Buffer<int> counter(1, 5);
  Replay(
      3, [&](auto stream) { Show(kernels::bump({1}, stream, counter.get())); },
      [&] { Print(counter.Read()[0]); });
  Print(counter.Read()[0]);
}

SCENARIO(new_thread) {
  const Buffer<float> x(16, 1);
  const auto twice = [&] {
    Show(kernels::add({1}, nullptr, x.get(), x.get(), x.get(), 16));
  };
  twice();
  std::thread(twice).join();
  Print(x.Read()[0]);
}

SCENARIO(no_device) {
  float* const somewhere =
      infini::rt::support::BitCast<float*>(std::uintptr_t{256});
  Show(kernels::add({1}, nullptr, somewhere, somewhere, somewhere, 16));
}

SCENARIO(on_host) {
  float out = 0;
  Show(on_host::put({1}, nullptr, &out, 2.5));
  Print(out);
}

SCENARIO(parallel) {
  const Buffer<int> counts(8, 0);
  const auto meet = [&] {
    MUST(Runtime::Memset(counts.get(), 0, 32));
    Show(kernels::rendezvous({2}, nullptr, counts.get(), counts.get() + 4));
    Print(counts.Read()[4]);
    std::fflush(stdout);
  };
  meet();
  if (arguments.empty()) return;
  const pid_t child = Fork();
  if (child == 0) return meet();
  WaitForSuccess(child);
}

// The arguments are the number of rows and the depth. They may be followed by
// the number of blocks in a cluster and two launch attributes. Prints how many
// results are wrong.
SCENARIO(square) {
  const int rows = std::stoi(arguments[0]);
  const int depth = std::stoi(arguments[1]);
  std::vector<infini::rt::Float16> host(rows * depth);
  for (size_t i = 0; i < host.size(); ++i) {
    host[i] =
        infini::rt::Float16::FromFloat(static_cast<float>(i * 7 % 11) - 5);
  }
  const Buffer<infini::rt::Float16> a(host);
  const Buffer<float> out(rows * rows, -1);
  Show(arguments.size() == 2
           ? kernels::square({1}, nullptr, a.get(), out.get(), rows, depth)
           : kernels::square_with({1}, nullptr, a.get(), out.get(), rows, depth,
                                  std::stoi(arguments[2]), arguments[3] == "1",
                                  arguments[4] == "1"));
  const auto got = out.Read();
  int wrong = 0;
  for (int i = 0; i < rows * rows; ++i) {
    float sum = 0;
    for (int k = 0; k < depth; ++k) {
      sum += host[(i / rows * depth) + k].ToFloat() *
             host[(i % rows * depth) + k].ToFloat();
    }
    if (got[i] != sum) ++wrong;
  }
  Print(wrong);
}

// Makes one cooperative launch for each argument, which is a number of blocks.
SCENARIO(together) {
  const Buffer<infini::rt::Float16> a(256, infini::rt::Float16::FromFloat(1));
  const Buffer<float> out(256, 0);
  for (const std::string& blocks : arguments) {
    Show(kernels::square_with({std::stoi(blocks)}, nullptr, a.get(), out.get(),
                              16, 16, 1, true, false));
  }
}

// Prints whether each copy is correct. The copies are one row, 512 rows, 512
// rows on each of two streams, and 512 rows in a graph.
SCENARIO(scratch) {
  const auto rows = Counting(512 * 64);
  const Buffer<float> source(rows);
  const Buffer<float> outs[] = {{64, -1},
                                {rows.size(), -1},
                                {rows.size(), -1},
                                {rows.size(), -1},
                                {rows.size(), -1}};
  const auto copy = [&](int count, Runtime::Stream stream, int out) {
    Show(kernels::copy_rows({count}, stream, source.get(), outs[out].get()));
  };
  copy(1, nullptr, 0);
  copy(512, nullptr, 1);
  Runtime::Stream streams[2] = {};
  for (auto& stream : streams) MUST(Runtime::StreamCreate(&stream));
  for (int round = 0; round < 50; ++round)
    copy(512, streams[round % 2], 2 + (round % 2));
  MUST(Runtime::DeviceSynchronize());
  Replay(
      2, [&](auto stream) { copy(512, stream, 4); },
      [&] { copy(512, streams[0], 2); });
  for (const auto& out : outs) {
    const auto got = out.Read();
    Print(std::equal(got.begin(), got.end(), rows.begin()));
  }
  for (auto* stream : streams) MUST(Runtime::StreamDestroy(stream));
}

SCENARIO(warps) {
  const Buffer<float> out(1, 0);
  Show(kernels::put_plain({1}, nullptr, out.get(), 3, std::stoi(arguments[0])));
}

SCENARIO(grid) {
  const Buffer<float> x(16, 0);
  const infini::jit::Grid grid{std::stoll(arguments[0]),
                               std::stoll(arguments[1]),
                               std::stoll(arguments[2])};
  Show(kernels::add(grid, nullptr, x.get(), x.get(), x.get(), 16));
}

// The arguments are a launcher's name, and then the cards to launch on.
SCENARIO(devices) {
  for (size_t i = 1; i < arguments.size(); ++i) {
    MUST(Runtime::SetDevice(std::stoi(arguments[i])));
    const Buffer<float> x(1 << 15, 2);
    if (arguments[0] == "add") AddOnce();
    if (arguments[0] == "frozen")
      Show(frozen::add({1}, nullptr, x.get(), x.get(), x.get(), 16));
    if (arguments[0] == "reverse")
      Show(kernels::reverse({1}, nullptr, x.get(), x.get(), 1 << 14));
    if (arguments[0] == "reverse_more")
      Show(kernels::reverse({1}, nullptr, x.get(), x.get(), 1 << 15));
    int current = -1;
    MUST(Runtime::GetDevice(&current));
    Print(current);
  }
}

#if defined(WITH_NVIDIA)
SCENARIO(reset) {
  AddOnce();
  MUST(cudaDeviceReset());
  AddOnce();
}
#endif

// Loads and unloads a plugin 100 times. Prints the last result, and then what
// remains loaded or running: CPU modules, the plugin itself, and threads.
SCENARIO(plugin) {
  const Buffer<float> x(4096, 3);
  const Buffer<float> out(4096, 0);
  const auto threads = [] {
    std::ifstream file("/proc/self/status");
    std::string word;
    while (file >> word && word != "Threads:") continue;
    return file >> word ? std::stoi(word) : -1;
  };
  int before = 0;
  for (int round = 0; round < 100; ++round) {
    void* library = dlopen(arguments[0].c_str(), RTLD_NOW);
    MUST(library == nullptr);
    const auto run = reinterpret_cast<bool (*)(const float*, float*, int)>(
        dlsym(library, "Double"));
    MUST(!run(x.get(), out.get(), 4096));
    MUST(dlclose(library));
    if (round == 0) before = threads();
  }
  Print(out.Read()[4095], CountLines("/proc/self/maps", "memfd:infini"),
        CountLines("/proc/self/maps", "libplugin"), threads() > before + 1);
}
