// Runs the 2-D convolution kernel, and compares its results with plain loops.
#include <conv2d_kernels/conv2d.h>

#include <algorithm>
#include <optional>
#include <string>

#include "support.h"

namespace example {
namespace {

struct Axis {
  int size;
  int kernel;
  int stride = 1;
  int padding = 0;
  int dilation = 1;

  int outputs() const {
    return ((size + (2 * padding) - (dilation * (kernel - 1)) - 1) / stride) +
           1;
  }

  // A tap is one position in the filter. Returns the index of the input that
  // the tap reads for `output`, or nullopt if that input is in the padding.
  std::optional<int> Source(int output, int tap) const {
    const int place = (output * stride) - padding + (tap * dilation);
    if (place < 0 || place >= size) return std::nullopt;
    return place;
  }
};

struct Layer {
  int batch;
  int in_channels;
  int out_channels;
  int groups;
  Axis down;
  Axis across;
  bool has_bias;
  std::string activation;

  int area() const { return down.outputs() * across.outputs(); }
  int taps() const {
    return in_channels / groups * down.kernel * across.kernel;
  }
};

// Computes one output pixel. `planes` points to the input channels of one group
// in one image. `filter` points to the weights of one output channel.
double Correlate(const Layer& layer, const double* planes, const double* filter,
                 int pixel) {
  const Axis& down = layer.down;
  const Axis& across = layer.across;
  double sum = 0;
  for (int plane = 0; plane < layer.in_channels / layer.groups; ++plane) {
    for (int i = 0; i < down.kernel; ++i) {
      for (int j = 0; j < across.kernel; ++j, ++filter) {
        const auto row = down.Source(pixel / across.outputs(), i);
        const auto column = across.Source(pixel % across.outputs(), j);
        if (!row || !column) continue;
        sum += *filter *
               planes[(((plane * down.size) + *row) * across.size) + *column];
      }
    }
  }
  return sum;
}

Numbers Reference(const Layer& layer, const Numbers& x, const Numbers& weight,
                  const Numbers& bias) {
  const size_t group_size = x.size() / layer.batch / layer.groups;
  Numbers out;
  for (int image = 0; image < layer.batch; ++image) {
    for (int channel = 0; channel < layer.out_channels; ++channel) {
      const int group = channel / (layer.out_channels / layer.groups);
      const double* planes = &x[((image * layer.groups) + group) * group_size];
      for (int pixel = 0; pixel < layer.area(); ++pixel) {
        double y =
            Correlate(layer, planes, &weight[channel * layer.taps()], pixel);
        if (layer.has_bias) y += bias[channel];
        if (layer.activation == "relu") y = std::max(y, 0.0);
        out.push_back(layer.activation == "silu" ? Silu(y) : y);
      }
    }
  }
  return out;
}

void Run(Report& report, const char* name, DType dtype, const Layer& layer) {
  const int pixels = layer.batch * layer.area();
  const Tensor x(dtype, Random(layer.batch * layer.in_channels *
                               layer.down.size * layer.across.size));
  const Tensor weight(dtype, Random(layer.out_channels * layer.taps()));
  const Tensor bias(dtype, Random(layer.out_channels));
  const Tensor out(dtype, Unwritten(pixels * layer.out_channels));

  conv2d_kernels::conv2d_args args;
  args.x = x.pointer();
  args.weight = weight.pointer();
  args.bias = layer.has_bias ? std::optional(bias.pointer()) : std::nullopt;
  args.out = out.pointer();
  args.batch = layer.batch;
  args.in_channels = layer.in_channels;
  args.height = layer.down.size;
  args.width = layer.across.size;
  args.out_channels = layer.out_channels;
  args.out_height = layer.down.outputs();
  args.out_width = layer.across.outputs();
  args.groups = layer.groups;
  args.KERNEL_H = layer.down.kernel;
  args.KERNEL_W = layer.across.kernel;
  args.stride_h = layer.down.stride;
  args.stride_w = layer.across.stride;
  args.padding_h = layer.down.padding;
  args.padding_w = layer.across.padding;
  args.dilation_h = layer.down.dilation;
  args.dilation_w = layer.across.dilation;
  args.ACTIVATION = layer.activation;
  // The grid depends on BLOCK_M and BLOCK_N, which autotuning chooses. So the
  // grid is a function, and the launcher passes the chosen constants in `meta`.
  const auto grid = [&](const auto& meta) {
    return Grid{CeilDiv(pixels, meta.BLOCK_M),
                CeilDiv(layer.out_channels / layer.groups, meta.BLOCK_N),
                layer.groups};
  };
  Check(conv2d_kernels::conv2d(grid, nullptr, args));

  report.Compare(name, dtype, out,
                 Reference(layer, x.Read(), weight.Read(), bias.Read()));
}

void RunAll(Report& report) {
  Run(report, "grouped, strided and dilated", DType::kFloat32,
      {3, 10, 74, 2, {17, 3, 2, 1, 1}, {19, 2, 3, 2, 2}, true, "silu"});
  // This layer has 144 taps, which is a multiple of BLOCK_K in only one of the
  // two configs. So the heuristic EVEN_K depends on the config.
  Run(report, "3x3 with no bias", DType::kFloat16,
      {2, 16, 37, 1, {11, 3, 1, 1}, {13, 3, 1, 1}, false, "relu"});
}

}  // namespace
}  // namespace example

int main() { return example::Main(example::RunAll); }
