// Times a decode step with and without OVERLAP, until the GPU has finished.
// Prints one line for each sample, with a name and a time in nanoseconds.
#include <overlapped/attend.h>
#include <overlapped/choose.h>
#include <overlapped/embed.h>
#include <overlapped/gate.h>
#include <overlapped/norm.h>
#include <overlapped/project.h>
#include <overlapped/remember.h>
#include <overlapped/rotate.h>
#include <plain/attend.h>
#include <plain/choose.h>
#include <plain/embed.h>
#include <plain/gate.h>
#include <plain/norm.h>
#include <plain/project.h>
#include <plain/remember.h>
#include <plain/rotate.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

using Runtime = infini::rt::runtime::Runtime<infini::jit::kDevice>;
using Time = std::chrono::duration<double, std::nano>;
using Half = infini::rt::BFloat16;

// The layers have the sizes of Qwen3-0.6B. The vocabulary is smaller.
constexpr int kLayers = 28;
constexpr int kWidth = 1024;
constexpr int kHead = 128;
constexpr int kQueries = 16;
constexpr int kKeys = 8;
constexpr int kInner = 3072;
constexpr int kVocabulary = 8192;
constexpr int kContext = 64;
constexpr int kHeads = kQueries + (2 * kKeys);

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

// Returns device memory that holds random numbers near 0.
Half* Random(int count) {
  static std::mt19937 engine(0);
  static const std::vector<Half> kPool = [] {
    std::uniform_real_distribution<float> draw(-0.1F, 0.1F);
    std::vector<Half> pool(2 * kVocabulary * kWidth);
    for (Half& each : pool) each = Half::FromFloat(draw(engine));
    return pool;
  }();
  Half* memory = nullptr;
  Must(Runtime::Malloc(&memory, count * sizeof(Half)));
  Must(Runtime::Memcpy(memory, &kPool[engine() % (kPool.size() - count)],
                       count * sizeof(Half), Runtime::kMemcpyHostToDevice));
  return memory;
}

struct Layer {
  Half* norms = Random((2 * kWidth) + kHead);
  Half* in = Random(kHeads * kHead * kWidth);
  Half* out = Random(kWidth * kQueries * kHead);
  Half* up = Random(2 * kInner * kWidth);
  Half* down = Random(kWidth * kInner);
  Half* cache = Random(2 * kKeys * kContext * kHead);
};

#define LAUNCH(kernel, grid, ...)                               \
  Must(overlap ? overlapped::kernel({grid}, queue, __VA_ARGS__) \
               : plain::kernel({grid}, queue, __VA_ARGS__))

struct Model {
  template <typename Queue>
  void Step(bool overlap, Queue& queue, int position) const {
    const auto project = [&](const Half* matrix, const Half* from, Half* to,
                             int rows, int width, bool add) {
      constexpr int kRows = 4;
      LAUNCH(project, rows / kRows, matrix, from, to, width, add, kRows, 1024);
    };
    LAUNCH(embed, 1, table, token, x, kWidth);
    for (const Layer& layer : layers) {
      LAUNCH(norm, 1, x, layer.norms, normed, kWidth);
      project(layer.in, normed, wide, kHeads * kHead, kWidth, false);
      LAUNCH(norm, kQueries + kKeys, wide, layer.norms + (2 * kWidth), wide,
             kHead);
      LAUNCH(rotate, kQueries + kKeys, wide, position, kHead);
      LAUNCH(remember, 2 * kKeys, wide + (kQueries * kHead), layer.cache,
             position, kContext, kHead);
      LAUNCH(attend, kQueries, wide, layer.cache,
             layer.cache + (kKeys * kContext * kHead), inner, position + 1,
             kContext, kHead);
      project(layer.out, inner, x, kWidth, kQueries * kHead, true);
      LAUNCH(norm, 1, x, layer.norms + kWidth, normed, kWidth);
      project(layer.up, normed, wide, 2 * kInner, kWidth, false);
      LAUNCH(gate, kInner / 512, wide, inner, kInner, 512);
      project(layer.down, inner, x, kWidth, kInner, true);
    }
    LAUNCH(norm, 1, x, layers[0].norms, normed, kWidth);
    project(table, normed, wide, kVocabulary, kWidth, false);
    LAUNCH(choose, 1, wide, token, kVocabulary);
  }

  std::vector<Layer> layers = std::vector<Layer>(kLayers);
  Half* table = Random(kVocabulary * kWidth);
  Half* x = Random(kWidth);
  Half* normed = Random(kWidth);
  Half* wide = Random(kVocabulary);
  Half* inner = Random(kInner);
  int* token = reinterpret_cast<int*>(Random(2));
};

}  // namespace

int main() {
  const Model model;
  Runtime::Stream stream = nullptr;
  Must(Runtime::StreamCreate(&stream));
  infini::jit::Batch batch;
  std::size_t launches = 0;

  // Returns the tokens, and then the bits of the last step's logits.
  const auto generate = [&](bool overlap, bool batched, bool timed) {
    std::vector<int> result(kContext + (kVocabulary / 2));
    Must(Runtime::Memset(model.token, 0, sizeof(int)));
    Must(Runtime::DeviceSynchronize());
    for (int position = 0; position < kContext; ++position) {
      const auto start = std::chrono::steady_clock::now();
      if (batched) {
        model.Step(overlap, batch, position);
        launches = batch.size();
        Must(batch.Submit(stream));
      } else {
        model.Step(overlap, stream, position);
      }
      const Time host = std::chrono::steady_clock::now() - start;
      Must(Runtime::StreamSynchronize(stream));
      const Time done = std::chrono::steady_clock::now() - start;
      if (timed) {
        const char* kind = overlap ? "overlapped" : "plain";
        const char* way = batched ? "batch" : "stream";
        std::printf("%s-%s-host %.0f\n", kind, way, host.count());
        std::printf("%s-%s %.0f\n", kind, way, done.count());
      }
      Must(Runtime::Memcpy(&result[position], model.token, sizeof(int),
                           Runtime::kMemcpyDeviceToHost));
    }
    Must(Runtime::Memcpy(&result[kContext], model.wide,
                         kVocabulary * sizeof(Half),
                         Runtime::kMemcpyDeviceToHost));
    return result;
  };

  const std::vector<int> expected = generate(false, false, false);
  for (int round = 0; round < 6; ++round) {
    for (const bool batched : {false, true}) {
      for (const bool overlap : {false, true}) {
        if (generate(overlap, batched, round > 0) == expected) continue;
        std::fprintf(stderr, "The results differ.\n");
        return EXIT_FAILURE;
      }
    }
  }
  std::printf("launches %zu\n", launches);
}
