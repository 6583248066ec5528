// Runs a mixture-of-experts (MoE) layer, and compares its results with plain
// loops. The layer has six launches, and the host reads nothing back from the
// device between them. runner.h describes the command-line options.
#include <moe_kernels/align.h>
#include <moe_kernels/clear.h>
#include <moe_kernels/combine.h>
#include <moe_kernels/grouped_matmul.h>
#include <moe_kernels/route.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "runner.h"
#include "support.h"

namespace example {
namespace {

// A choice is a token together with one expert that the token chose. Each
// expert's choices are multiplied in blocks of this many rows.
constexpr int kBlockRows = 16;

struct Layer {
  DType dtype;
  int tokens;
  int experts;
  int top_k;
  int width;
  int hidden;

  int choices() const { return tokens * top_k; }
  // In the worst case, the last block of each expert is nearly empty.
  int most_blocks() const { return (choices() / kBlockRows) + experts; }
};

struct Inputs {
  explicit Inputs(const Layer& layer)
      : x(layer.dtype, Random(layer.tokens * layer.width)),
        logits(layer.dtype, Random(layer.tokens * layer.experts, -2, 2)),
        up(layer.dtype, Random(layer.experts * layer.width * layer.hidden)),
        down(layer.dtype, Random(layer.experts * layer.hidden * layer.width)) {}

  Tensor x, logits, up, down;
};

struct Routing {
  explicit Routing(const Layer& layer)
      : chosen(DType::kInt32, Numbers(layer.choices())),
        shares(DType::kFloat32, Unwritten(layer.choices())),
        counts(DType::kInt32, Numbers(layer.experts)),
        order(DType::kInt32, Numbers(layer.most_blocks() * kBlockRows)),
        block_experts(DType::kInt32, Numbers(layer.most_blocks())),
        used_blocks(DType::kInt32, Numbers(1)) {}

  Tensor chosen, shares, counts, order, block_experts, used_blocks;
};

struct Result {
  Numbers chosen;
  Numbers counts;
  Numbers out;
};

Numbers Multiply(const double* row, const double* matrix, int k, int n) {
  Numbers out(n);
  for (int i = 0; i < k; ++i) {
    for (int j = 0; j < n; ++j) out[j] += row[i] * matrix[(i * n) + j];
  }
  return out;
}

Result Reference(const Layer& layer, const Inputs& in) {
  const Numbers x = in.x.Read();
  const Numbers logits = in.logits.Read();
  const Numbers up = in.up.Read();
  const Numbers down = in.down.Read();
  const int width = layer.width;
  Result result{{}, Numbers(layer.experts), Numbers(x.size())};
  for (int token = 0; token < layer.tokens; ++token) {
    const double* scores = &logits[token * layer.experts];
    std::vector<int> ranking(layer.experts);
    std::iota(ranking.begin(), ranking.end(), 0);
    std::stable_sort(ranking.begin(), ranking.end(),
                     [&](int a, int b) { return scores[a] > scores[b]; });
    double sum = 0;
    for (const int expert : ranking) sum += std::exp(scores[expert]);

    ranking.resize(layer.top_k);
    for (const int expert : ranking) {
      result.chosen.push_back(expert);
      ++result.counts[expert];
      const int start = expert * width * layer.hidden;
      Numbers y = Multiply(&x[token * width], &up[start], width, layer.hidden);
      std::transform(y.begin(), y.end(), y.begin(), Silu);
      y = Multiply(y.data(), &down[start], layer.hidden, width);
      for (int j = 0; j < width; ++j) {
        result.out[(token * width) + j] +=
            y[j] * std::exp(scores[expert]) / sum;
      }
    }
  }
  return result;
}

// `queue` is a stream or a batch. A launcher accepts either.
template <typename Queue>
void Route(Queue& queue, const Layer& layer, const Tensor& logits,
           const Routing& routing) {
  Check(
      moe_kernels::clear({1}, queue, routing.counts.pointer(), layer.experts));

  const auto grid = [&](const auto& meta) {
    return CeilDiv(layer.tokens, meta.BLOCK_T);
  };
  Check(moe_kernels::route(grid, queue, logits.pointer(),
                           routing.chosen.pointer(), routing.shares.pointer(),
                           routing.counts.pointer(), layer.tokens,
                           layer.experts, layer.top_k));

  moe_kernels::align_args args;
  args.chosen = routing.chosen.pointer();
  args.counts = routing.counts.pointer();
  args.order = routing.order.pointer();
  args.block_experts = routing.block_experts.pointer();
  args.used_blocks = routing.used_blocks.pointer();
  args.choices = layer.choices();
  args.experts = layer.experts;
  args.BLOCK_M = kBlockRows;
  Check(moe_kernels::align({layer.experts}, queue, args));
}

// The caller has already set the operands in `args`, and the other arguments
// that differ between the layer's two matrix products.
template <typename Queue>
void MultiplyByExperts(Queue& queue, const Layer& layer, const Routing& routing,
                       int k, int n, moe_kernels::grouped_matmul_args args) {
  args.order = routing.order.pointer();
  args.block_experts = routing.block_experts.pointer();
  args.used_blocks = routing.used_blocks.pointer();
  args.choices = layer.choices();
  args.n = n;
  args.k = k;
  args.BLOCK_M = kBlockRows;
  const auto grid = [&](const auto& meta) {
    return Grid{layer.most_blocks(), CeilDiv(n, meta.BLOCK_N)};
  };
  Check(moe_kernels::grouped_matmul(grid, queue, args));
}

void Run(Report& report, Runner& runner, const Layer& layer) {
  const Inputs in(layer);
  const Routing routing(layer);
  const Tensor hidden(layer.dtype, Unwritten(layer.choices() * layer.hidden));
  const Tensor parts(layer.dtype, Unwritten(layer.choices() * layer.width));
  const Tensor out(layer.dtype, Unwritten(layer.tokens * layer.width));

  moe_kernels::grouped_matmul_args up;
  up.x = in.x.pointer();
  up.weights = in.up.pointer();
  up.out = hidden.pointer();
  up.CHOICES_PER_ROW = layer.top_k;
  up.ACTIVATION = "silu";

  moe_kernels::grouped_matmul_args down;
  down.x = hidden.pointer();
  down.weights = in.down.pointer();
  down.out = parts.pointer();
  down.shares = routing.shares.pointer();

  const auto grid = [&](const auto& meta) {
    return Grid{layer.tokens, CeilDiv(layer.width, meta.BLOCK)};
  };
  const auto launch = [&](auto& queue) {
    Route(queue, layer, in.logits, routing);
    MultiplyByExperts(queue, layer, routing, layer.width, layer.hidden, up);
    MultiplyByExperts(queue, layer, routing, layer.hidden, layer.width, down);
    Check(moe_kernels::combine(grid, queue, parts.pointer(), out.pointer(),
                               layer.width, layer.top_k));
  };
  runner.Run(launch, {&routing.chosen, &routing.shares, &routing.counts,
                      &routing.order, &hidden, &parts, &out});

  const Result expected = Reference(layer, in);
  report.Compare("chosen", DType::kInt32, routing.chosen, expected.chosen);
  report.Compare("counts", DType::kInt32, routing.counts, expected.counts);
  report.Compare("layer", layer.dtype, out, expected.out);
}

void RunAll(Report& report, Runner runner) {
  Run(report, runner, {DType::kFloat32, 53, 6, 2, 45, 70});
  // The width is 48, which is a multiple of BLOCK_K in only one of the two
  // configs. So the heuristic EVEN_K depends on the config.
  Run(report, runner, {DType::kBFloat16, 37, 7, 3, 48, 50});
}

}  // namespace
}  // namespace example

int main(int count, char** words) {
  return example::Main([&](example::Report& report) {
    example::RunAll(report, {count, words});
  });
}
