// Times our launches, alternating with direct calls to the driver. Prints one
// line for each sample, with a name and a time in nanoseconds. The first
// argument selects what to time.
#include <dlfcn.h>
#include <k/embedded.h>
#include <k/matmul.h>
#include <k/narrow.h>
#include <k/tuned.h>
#include <k/wide.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Driver = infini::rt::driver::Driver<infini::jit::kDevice>;
using Clock = std::chrono::steady_clock;

alignas(16) float host[64];
// These are volatile, so that the compiler does not know any argument's value.
float* volatile data = host;
volatile int size = 7;
Runtime::Stream stream = nullptr;

void Must(const infini::jit::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(EXIT_FAILURE);
}

void Must(int error) {
  if (error == 0) return;
  std::fprintf(stderr, "CUDA error %d\n", error);
  std::exit(EXIT_FAILURE);
}

template <typename Call>
[[gnu::noinline]] void Time(const char* name, int count, Call call,
                            int each = 1) {
  const auto start = Clock::now();
  for (int i = 0; i < count; ++i) call(i);
  const std::chrono::duration<double, std::nano> time = Clock::now() - start;
  std::printf("%s %.2f\n", name, time.count() / count / each);
}

// Launches the same machine code directly with cuLaunchKernel.
class Bare {
 public:
  explicit Bare(const infini::jit::VariantInfo& info) : threads_(info.threads) {
    Driver::Module module;
    Must(Driver::ModuleLoadData(&module, info.image.data()));
    Must(Driver::ModuleGetFunction(&function_, module, info.symbol));
  }

  template <typename... Values>
  void operator()(Values... values) const {
    void* none = nullptr;
    void* parameters[] = {&values..., &none, &none};
    Must(launch_(function_, 1, 1, 1, threads_, 1, 1, 0, stream, parameters,
                 nullptr));
  }

 private:
  using Launch = decltype(&cuLaunchKernel);
  Launch launch_ = reinterpret_cast<Launch>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel"));
  Driver::Function function_;
  unsigned threads_;
};

#define NARROW data, data, data, size
// Each of the six low bits of `i` makes one pointer unaligned, so there are 64
// variants.
#define WIDE(i)                                                               \
  data + ((i) & 1), data + ((i) & 2), data + ((i) >> 2 & 1),                  \
      data + ((i) >> 3 & 1), data + ((i) >> 4 & 1), data + ((i) >> 5 & 1),    \
      data, data, size, size, size, size, size, size, size, size, size, size, \
      size, size, size, size, size, size, size, size, size, size, size, size

void Narrow(int) { Must(k::narrow({1}, stream, NARROW)); }
void Wide(int i) { Must(k::wide({1}, stream, WIDE(i))); }
void Tuned(int) { Must(k::tuned({1}, stream, NARROW)); }

void Warm(bool idle) {
  infini::jit::VariantInfo info;
  Must(k::narrow_prepare({NARROW}, &info));
  const Bare narrow(info);
  Must(k::wide_prepare({WIDE(0)}, &info));
  const Bare wide(info);
  Tuned(0);
  for (int i = 0; idle && i < 64; ++i) Wide(i);
  // A real driver's queue must not fill up, or we would time the GPU instead.
  const int count = idle ? 200000 : 200;
  const auto time = [&](const char* name, auto call) {
    Time(name, count, call);
    if (!idle) Must(Runtime::StreamSynchronize(stream));
  };
  for (int round = 0; round < (idle ? 31 : 1001); ++round) {
    time("bare4", [&](int) { narrow(NARROW); });
    time("ours4", [](int) { Narrow(0); });
    time("bare30", [&](int) { wide(WIDE(0)); });
    time("ours30", [](int) { Wide(0); });
    if (!idle) continue;
    time("tuned4", [](int) { Tuned(0); });
    time("bare64", [&](int i) { wide(WIDE(i)); });
    time("ours64", [](int i) { Wide(i); });
    std::thread other([&] { time("threads4", [](int) { Narrow(0); }); });
    time("threads4", [](int) { Narrow(0); });
    other.join();
  }
}

void Graph() {
  constexpr int kLaunches = 500;
  const auto submit = [] {
    for (int i = 0; i < kLaunches; ++i) Narrow(0);
  };
  Runtime::Graph graph;
  Runtime::GraphExec exec;
  Must(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeGlobal));
  submit();
  Must(Runtime::StreamEndCapture(stream, &graph));
  Must(Runtime::GraphInstantiate(&exec, graph));
  for (int round = 0; round < 101; ++round) {
    Time(
        "singly", 1,
        [&](int) {
          submit();
          Must(Runtime::StreamSynchronize(stream));
        },
        kLaunches);
    Time(
        "replayed", 1,
        [&](int) {
          Must(Runtime::GraphLaunch(exec, stream));
          Must(Runtime::StreamSynchronize(stream));
        },
        kLaunches);
  }
}

// Each step has two times: until its calls return on the host, and until the
// device has finished.
void Batches() {
  constexpr int kLaunches = 300;
  // There are two variants. In the second, the first pointer is not aligned.
  infini::jit::VariantInfo info;
  Must(k::narrow_prepare({NARROW}, &info));
  const Bare aligned(info);
  Must(k::narrow_prepare({data + 1, data, data, size}, &info));
  const Bare shifted(info);
  std::vector<int> shifts(kLaunches);
  const auto time = [](const std::string& name, auto step) {
    Time((name + "-done").c_str(), 1,
         [&](int) {
           const auto start = Clock::now();
           step();
           const std::chrono::duration<double, std::nano> host =
               Clock::now() - start;
           Must(Runtime::StreamSynchronize(stream));
           std::printf("%s-host %.2f\n", name.c_str(),
                       host.count() / kLaunches);
         },
         kLaunches);
  };
  const auto bare = [&] {
    for (const int shift : shifts)
      (shift != 0 ? shifted : aligned)(data + shift, data, data, size);
  };
  const auto as = [&](infini::jit::Batch& batch) {
    return [&] {
      for (const int shift : shifts)
        Must(k::narrow({1}, batch, data + shift, data, data, size));
      Must(batch.Submit(stream));
    };
  };
  infini::jit::Batch changing, steady, novel;
  for (int round = 0; round < 501; ++round) {
    size = 3 + (2 * round);
    time("bare", bare);
    time("changed", as(changing));
    size = 7;
    time("bare", bare);
    time("same", as(steady));
  }
  std::mt19937 engine;
  for (int round = 0; round < 501; ++round) {
    for (int& shift : shifts) shift = static_cast<int>(engine() % 2);
    time("mixed", bare);
    time("new", as(novel));
  }
}

// Times the same first call as matmul.py.
void Tuning() {
  constexpr int kSide = 1024;
  infini::rt::Float16* a = nullptr;
  Must(Runtime::Malloc(reinterpret_cast<void**>(&a), 4 * kSide * kSide));
  Must(Runtime::Memset(a, 0, 4 * kSide * kSide));
  Must(Runtime::DeviceSynchronize());
  const auto grid = [](const auto& meta) {
    return infini::jit::Grid{kSide / meta.M, kSide / meta.N};
  };
  Time("tuning", 1, [&](int) {
    Must(k::matmul(grid, stream, a, a, a + (kSide * kSide), kSide));
    Must(Runtime::StreamSynchronize(stream));
  });
}

}  // namespace

int main(int count, char** words) {
  const std::string what = count > 1 ? words[1] : "";
  if (what.rfind("idle", 0) != 0) {
    void* memory = nullptr;
    Must(Runtime::Malloc(&memory, sizeof(host)));
    Must(Runtime::StreamCreate(&stream));
    data = static_cast<float*>(memory);
  }
  if (what == "embedded") {
    Time("embedded", 1, [](int) { Must(k::embedded({1}, stream, NARROW)); });
  } else if (what == "cached") {
    Time("cached", 1, Narrow);
  } else if (what == "batch") {
    Batches();
  } else if (what == "tuning") {
    Tuning();
  } else if (what == "graph") {
    Graph();
  } else if (what == "idle-misses") {
    // Launches variant i for each i in [second argument, third argument).
    const int first = std::atoi(words[2]);
    Time("misses", 1, [&](int) {
      for (int i = first; i < std::atoi(words[3]); ++i) Wide(i);
    });
  } else {
    Warm(what == "idle");
  }
}
