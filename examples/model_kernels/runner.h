// Runs a layer in the way that the command-line option selects:
//
//   (no option)  Launch each kernel directly on a stream.
//   --batch      Collect the launches in a batch, and submit them together.
//   --time       Time both ways, and print the two times.
#ifndef MODEL_KERNELS_RUNNER_H_
#define MODEL_KERNELS_RUNNER_H_

#include <infini/jit.h>

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <iostream>
#include <stdexcept>
#include <string>

#include "support.h"

namespace example {

class Runner {
 public:
  Runner(int count, char** words) : option_(count > 1 ? words[1] : "") {
    if (count > 2 ||
        (count > 1 && option_ != "--batch" && option_ != "--time")) {
      throw std::invalid_argument(
          "The command line is not valid.\n"
          "  Pass no option to launch on a stream, --batch to launch as a "
          "batch, or --time to compare the times of both ways.");
    }
  }

  // `layer` is a function that launches kernels on a stream or a batch.
  // `written` lists the tensors that the kernels change. When Run returns,
  // those tensors hold the results of one run of the layer.
  template <typename Layer>
  void Run(const Layer& layer, std::initializer_list<const Tensor*> written) {
    // Autotuning cannot time a kernel's configs in a batch. So the first run is
    // always on a stream, which tunes the kernels.
    layer(kStream);
    if (option_.empty()) return;
    if (option_ == "--time") CompareTimes(layer);
    // When a batch submits the same sequence of launches for the second time,
    // it can turn the sequence into a graph. The third turn reuses that graph.
    for (int turn = 0; turn < 3; ++turn) {
      for (const Tensor* tensor : written) tensor->Reset();
      layer(batch_);
      Check(batch_.Submit(kStream));
    }
  }

 private:
  static constexpr Runtime::Stream kStream = nullptr;

  // Returns the median time of `step` in microseconds. Each time includes
  // waiting until the device has finished.
  template <typename Step>
  static double Time(const Step& step) {
    Numbers times(101);
    for (double& time : times) {
      const auto start = std::chrono::steady_clock::now();
      step();
      Check(Runtime::StreamSynchronize(kStream));
      time = std::chrono::duration<double, std::micro>(
                 std::chrono::steady_clock::now() - start)
                 .count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  template <typename Layer>
  void CompareTimes(const Layer& layer) {
    constexpr int kLayers = 24;
    const double on_stream = Time([&] {
      for (int i = 0; i < kLayers; ++i) layer(kStream);
    });
    const double as_batch = Time([&] {
      for (int i = 0; i < kLayers; ++i) layer(batch_);
      Check(batch_.Submit(kStream));
    });
    std::cout << "A step of " << kLayers << " layers: " << on_stream
              << " us on a stream, " << as_batch << " us as a batch\n";
  }

  std::string option_;
  infini::jit::Batch batch_;
};

}  // namespace example

#endif  // MODEL_KERNELS_RUNNER_H_
