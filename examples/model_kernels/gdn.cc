// Runs the chunked and the recurrent form of the gated delta rule (GDN), and
// compares their results with plain loops. runner.h describes the command-line
// options.
#include <gdn_kernels/recurrent.h>
#include <gdn_kernels/scan_chunks.h>
#include <gdn_kernels/solve_chunks.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "runner.h"
#include "support.h"

namespace example {
namespace {

struct Layer {
  DType dtype;
  int batch;
  int length;
  int heads;
  int k_dim;
  int v_dim;
  // If true, the layer starts from an earlier state and saves its final state.
  bool stateful;

  int tokens() const { return batch * length * heads; }
  int state_size() const { return batch * heads * k_dim * v_dim; }
  double scale() const { return 1 / std::sqrt(k_dim); }
};

// The keys are unit vectors, which keeps the gated delta rule stable.
Numbers UnitVectors(int count, int dim) {
  Numbers numbers = Random(count * dim);
  for (auto row = numbers.begin(); row != numbers.end(); row += dim) {
    const double norm = std::sqrt(std::inner_product(row, row + dim, row, 0.0));
    for (int d = 0; d < dim; ++d) row[d] /= norm;
  }
  return numbers;
}

struct Inputs {
  explicit Inputs(const Layer& layer)
      : q(layer.dtype, Random(layer.tokens() * layer.k_dim)),
        k(layer.dtype, UnitVectors(layer.tokens(), layer.k_dim)),
        v(layer.dtype, Random(layer.tokens() * layer.v_dim)),
        g(DType::kFloat32, Random(layer.tokens(), -0.1, 0)),
        beta(layer.dtype, Random(layer.tokens(), 0, 1)),
        state(DType::kFloat32, layer.stateful ? Random(layer.state_size())
                                              : Numbers(layer.state_size())) {}

  Tensor q, k, v, g, beta, state;
};

struct Result {
  Numbers out;
  Numbers state;
};

Result Reference(const Layer& layer, const Inputs& in) {
  const Numbers q = in.q.Read();
  const Numbers k = in.k.Read();
  const Numbers v = in.v.Read();
  const Numbers g = in.g.Read();
  const Numbers beta = in.beta.Read();
  const int rows = layer.k_dim;
  const int columns = layer.v_dim;
  Result result{{}, in.state.Read()};
  for (int token = 0; token < layer.tokens(); ++token) {
    const int sequence = token / layer.heads / layer.length;
    const int head = (sequence * layer.heads) + (token % layer.heads);
    for (int j = 0; j < columns; ++j) {
      double* column = &result.state[(head * rows * columns) + j];
      double recalled = 0;
      for (int i = 0; i < rows; ++i) {
        column[i * columns] *= std::exp(g[token]);
        recalled += column[i * columns] * k[(token * rows) + i];
      }
      const double change = beta[token] * (v[(token * columns) + j] - recalled);
      double out = 0;
      for (int i = 0; i < rows; ++i) {
        column[i * columns] += k[(token * rows) + i] * change;
        out += column[i * columns] * q[(token * rows) + i];
      }
      result.out.push_back(out * layer.scale());
    }
  }
  return result;
}

// Sets the arguments that have the same names in all three kernels.
template <typename Args>
Args CommonArgs(const Layer& layer, const Inputs& in) {
  Args args;
  args.k = in.k.pointer();
  args.length = layer.length;
  args.heads = layer.heads;
  args.K = layer.k_dim;
  args.V = layer.v_dim;
  return args;
}

auto ColumnGrid(const Layer& layer) {
  return [&](const auto& meta) {
    return Grid{CeilDiv(layer.v_dim, meta.BLOCK_V), layer.heads, layer.batch};
  };
}

void RunChunked(Report& report, Runner& runner, const Layer& layer,
                const Inputs& in, const Result& expected) {
  const Tensor w(layer.dtype, Unwritten(layer.tokens() * layer.k_dim));
  const Tensor u(layer.dtype, Unwritten(layer.tokens() * layer.v_dim));
  const Tensor summed_g(DType::kFloat32, Unwritten(layer.tokens()));
  const Tensor out(layer.dtype, Unwritten(layer.tokens() * layer.v_dim));
  const Tensor final_state(DType::kFloat32, Unwritten(layer.state_size()));

  auto solve = CommonArgs<gdn_kernels::solve_chunks_args>(layer, in);
  solve.v = in.v.pointer();
  solve.g = in.g.pointer();
  solve.beta = in.beta.pointer();
  solve.w = w.pointer();
  solve.u = u.pointer();
  solve.summed_g = summed_g.pointer();
  const auto chunks = [&](const auto& meta) {
    return Grid{CeilDiv(layer.length, meta.CHUNK), layer.heads, layer.batch};
  };

  const auto if_stateful = [&](const Tensor& tensor) {
    return layer.stateful ? std::optional(tensor.pointer()) : std::nullopt;
  };
  auto scan = CommonArgs<gdn_kernels::scan_chunks_args>(layer, in);
  scan.q = in.q.pointer();
  scan.w = w.pointer();
  scan.u = u.pointer();
  scan.summed_g = summed_g.pointer();
  scan.initial_state = if_stateful(in.state);
  scan.final_state = if_stateful(final_state);
  scan.out = out.pointer();
  scan.scale = layer.scale();

  // `queue` is a stream or a batch. A launcher accepts either.
  const auto launch = [&](auto& queue) {
    Check(gdn_kernels::solve_chunks(chunks, queue, solve));
    Check(gdn_kernels::scan_chunks(ColumnGrid(layer), queue, scan));
  };
  runner.Run(launch, {&w, &u, &summed_g, &out, &final_state});

  report.Compare("chunked", layer.dtype, out, expected.out);
  if (layer.stateful) {
    report.Compare("chunked, state", layer.dtype, final_state, expected.state);
  }
}

void RunRecurrent(Report& report, Runner& runner, const Layer& layer,
                  const Inputs& in, const Result& expected) {
  const Tensor out(layer.dtype, Unwritten(layer.tokens() * layer.v_dim));
  const Tensor state(DType::kFloat32, in.state.Read());

  auto args = CommonArgs<gdn_kernels::recurrent_args>(layer, in);
  args.q = in.q.pointer();
  args.v = in.v.pointer();
  args.g = in.g.pointer();
  args.beta = in.beta.pointer();
  args.state = state.pointer();
  args.out = out.pointer();
  args.scale = layer.scale();
  const auto launch = [&](auto& queue) {
    Check(gdn_kernels::recurrent(ColumnGrid(layer), queue, args));
  };
  runner.Run(launch, {&out, &state});

  report.Compare("recurrent", layer.dtype, out, expected.out);
  report.Compare("recurrent, state", DType::kFloat32, state, expected.state);
}

void RunAll(Report& report, Runner runner) {
  for (const Layer& layer :
       {Layer{DType::kFloat32, 2, 75, 3, 24, 40, true},
        Layer{DType::kBFloat16, 2, 45, 2, 20, 24, false}}) {
    const Inputs in(layer);
    const Result expected = Reference(layer, in);
    RunChunked(report, runner, layer, in, expected);
    RunRecurrent(report, runner, layer, in, expected);
  }
}

}  // namespace
}  // namespace example

int main(int count, char** words) {
  return example::Main([&](example::Report& report) {
    example::RunAll(report, {count, words});
  });
}
