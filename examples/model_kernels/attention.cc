// Runs the attention kernel, and compares its results with plain loops.
#include <attention_kernels/attention.h>

#include <cmath>
#include <numeric>
#include <string>

#include "support.h"

namespace example {
namespace {

struct Layer {
  int batch;
  int q_length;
  int kv_length;
  int heads;
  int kv_heads;
  int head_dim;
  bool causal;
  bool keeps_log_sums;

  int queries() const { return batch * q_length * heads; }
  double scale() const { return 1 / std::sqrt(head_dim); }
};

struct Result {
  Numbers out;
  Numbers log_sums;
};

Result Reference(const Layer& layer, const Numbers& q, const Numbers& k,
                 const Numbers& v) {
  const int dim = layer.head_dim;
  Result result{Numbers(q.size()), {}};
  for (int query = 0; query < layer.queries(); ++query) {
    const int kv_head = query % layer.heads / (layer.heads / layer.kv_heads);
    const int position = query / layer.heads % layer.q_length;
    const int sequence = query / layer.heads / layer.q_length;
    const int hidden = layer.causal ? layer.q_length - 1 - position : 0;
    const double* row = &q[query * dim];
    double* out = &result.out[query * dim];
    double sum = 0;
    for (int j = 0; j < layer.kv_length - hidden; ++j) {
      const int key =
          (((sequence * layer.kv_length) + j) * layer.kv_heads) + kv_head;
      const double score =
          std::inner_product(row, row + dim, &k[key * dim], 0.0);
      const double weight = std::exp(score * layer.scale());
      sum += weight;
      for (int d = 0; d < dim; ++d) out[d] += weight * v[(key * dim) + d];
    }
    for (int d = 0; d < dim; ++d) out[d] /= sum;
    result.log_sums.push_back(std::log(sum));
  }
  return result;
}

void Run(Report& report, const std::string& name, DType dtype,
         const Layer& layer) {
  const int q_size = layer.queries() * layer.head_dim;
  const int kv_size =
      layer.batch * layer.kv_length * layer.kv_heads * layer.head_dim;
  // The range of q is wide, so that the softmax gives most weight to a few
  // keys.
  const Tensor q(dtype, Random(q_size, -4, 4));
  const Tensor k(dtype, Random(kv_size));
  const Tensor v(dtype, Random(kv_size));
  const Tensor out(dtype, Unwritten(q_size));
  const Tensor log_sums(DType::kFloat32, Unwritten(layer.queries()));

  // The build generates this struct. It has no fields for the constants that
  // the kernel's decorators set, such as BLOCK_M and EVEN_N.
  attention_kernels::attention_args args;
  args.q = q.pointer();
  args.k = k.pointer();
  args.v = v.pointer();
  args.out = out.pointer();
  args.scale = layer.scale();
  args.q_length = layer.q_length;
  args.kv_length = layer.kv_length;
  args.heads = layer.heads;
  args.kv_heads = layer.kv_heads;
  args.HEAD_DIM = layer.head_dim;
  args.CAUSAL = layer.causal;
  if (layer.keeps_log_sums) args.log_sums = log_sums.pointer();
  // The grid depends on BLOCK_M, which autotuning chooses. So the grid is a
  // function, and the launcher passes the chosen constants in `meta`.
  const auto grid = [&](const auto& meta) {
    return Grid{CeilDiv(layer.q_length, meta.BLOCK_M), layer.heads,
                layer.batch};
  };
  Check(attention_kernels::attention(grid, nullptr, args));

  const Result expected = Reference(layer, q.Read(), k.Read(), v.Read());
  report.Compare(name, dtype, out, expected.out);
  if (layer.keeps_log_sums) {
    report.Compare(name + ", log sums", DType::kFloat32, log_sums,
                   expected.log_sums);
  }
}

void RunAll(Report& report) {
  Run(report, "causal, grouped-query", DType::kFloat32,
      {2, 77, 101, 6, 2, 24, true, true});
  // kv_length is 80, which is a multiple of BLOCK_N in only one of the two
  // configs. So the heuristic EVEN_N depends on the config.
  Run(report, "full", DType::kFloat16, {2, 70, 80, 3, 3, 40, false, false});
}

}  // namespace
}  // namespace example

int main() { return example::Main(example::RunAll); }
