// Scenarios that pass each kind of C++ value to a kernel.
#define N this_macro_must_not_reach_the_header
#include <kernels/awkward.h>
#undef N
#include <kernels/add.h>
#include <kernels/annotated.h>
#include <kernels/choose.h>
#include <kernels/decorated.h>
#include <kernels/first.h>
#include <kernels/fixed.h>
#include <kernels/put.h>
#include <kernels/put_plain.h>
#include <kernels/scale.h>
#include <kernels/where.h>

#include <optional>
#include <stdexcept>

#include "../support.h"

using infini::jit::DType;
using infini::jit::Grid;
using infini::jit::Pointer;

SCENARIO(floats) {
  const Buffer<float> x({8, 16, -4});
  const auto scale = [&](auto factor) {
    const Buffer<float> out(3, 0);
    Show(kernels::scale({1}, nullptr, x.get(), out.get(), factor, 3));
    Print(out.Read()[0], out.Read()[1], out.Read()[2]);
  };
  scale(0.25);
  scale(0.25F);
}

SCENARIO(annotated) {
  const Buffer<double> out(5, 0);
  Show(
      kernels::annotated({1}, nullptr, out.get(), 0.25, 1.99999, 0.1, -128, 3));
  const auto got = out.Read();
  Print(got[0], got[1], got[2], got[3], got[4]);
}

SCENARIO(annotated_badly) {
  const Buffer<double> out(5, 0);
  Show(kernels::annotated({1}, nullptr, out.get(), 0.5, 0.5, 0.5, 128, 0));
  Show(kernels::annotated({1}, nullptr, out.get(), 0.5, 0.5, 0.5, 0,
                          UINT64_MAX));
  kernels::annotated_args args{out.get(), 0.5, 0.5, 0.5, 2.5, 0};
  Show(kernels::annotated({1}, nullptr, args));
  Show(kernels::annotated({1}, nullptr, out.get(), 65520.0, 0.5, 0.5, 0, 0));
}

SCENARIO(integers) {
  const Buffer<std::int64_t> out(1, 0);
  const auto put = [&](auto value) {
    Show(kernels::put({1}, nullptr, out.get(), value));
    std::printf("%s\n", std::to_string(out.Read()[0]).c_str());
  };
  put(std::int64_t{-5});
  put(static_cast<unsigned char>(200));
  put(size_t{1});
  put(0);
  put(INT32_MIN);
  put(1U << 31);
  put(std::int64_t{INT32_MIN} - 1);
  put(infini::jit::Int64{1});
  put(UINT64_MAX);
  put(true);
  put(std::optional<int>(3));
  put(std::optional<int>());
}

SCENARIO(pointers) {
  using Half = infini::rt::TypeMapType<infini::jit::kDevice,
                                       infini::rt::DataType::kFloat16>;
  const Buffer<float> out(1, 0);
  const Buffer<infini::rt::Float16> halves(1,
                                           infini::rt::Float16::FromFloat(1.5));
  const auto first = [&](auto source) {
    Show(kernels::first({1}, nullptr, out.get(), source));
    Print(out.Read()[0]);
  };
  first(halves.get());
  first(reinterpret_cast<const Half*>(halves.get()));
  first(Pointer{halves.get(), DType::kFloat16, 2});
  first(Pointer{halves.get(), infini::rt::DataType::kFloat16});
  first(Pointer::Null(DType::kFloat16));
  first(nullptr);
  first(static_cast<float*>(nullptr));
  first(Pointer{nullptr, DType::kInt8});
  first(std::nullopt);
}

SCENARIO(constants) {
  const Buffer<float> out(1, 0);
  const auto show = [&](const infini::jit::Status& status) {
    Show(status);
    Print(out.Read()[0]);
  };
  show(kernels::choose({1}, nullptr, out.get(), 1));
  show(kernels::choose({1}, nullptr, out.get(), "1"));
  show(kernels::choose({1}, nullptr, out.get(), std::string("1"), 7, 0.25));
  show(kernels::choose({1}, nullptr, out.get(), "1", 7, 0.25, DType::kInt32));
  show(kernels::choose({1}, nullptr, out.get(), 1e-7));
  show(kernels::choose({1}, nullptr, out.get(), "a, 'b'; \"$c\" \\ [中\n"));
  show(outer::inner::fixed({1}, nullptr, out.get()));
}

SCENARIO(named) {
  const Buffer<float> out(1, 0);
  kernels::choose_args args;
  args.out = out.get();
  Show(kernels::choose({1}, nullptr, args));
  args.MODE = std::string("1");  // It is destroyed before the launch.
  Show(kernels::choose_prepare(args));
  Print(out.Read()[0]);
  Show(kernels::choose({1}, nullptr, args));
  Print(out.Read()[0]);

  kernels::awkward_args odd;
  odd.new_ = out.get();
  odd.errno_ = 2;
  odd.stream = 30;
  odd.args = 400;
  odd.template_ = 60000;
  Show(kernels::awkward({1}, nullptr, odd));
  odd.N = 5000;
  Show(kernels::awkward({1}, nullptr, odd));
  Print(out.Read()[0]);
}

SCENARIO(unspecialized) {
  const Buffer<float> out(1, 0);
  for (const int value : {1, 16, 17}) {
    Show(kernels::put_plain({1}, nullptr, out.get(), value, 2));
    Print(out.Read()[0]);
  }
}

SCENARIO(decorated) {
  const Buffer<float> out(1, 0);
  Show(kernels::decorated({1}, nullptr, out.get(), 100));
  Print(out.Read()[0]);
}

SCENARIO(three_axes) {
  const Buffer<int> out(5 * 3 * 2, -1);
  Show(kernels::where({5U, std::int8_t{3}, size_t{2}}, nullptr, out.get()));
  for (const int code : out.Read()) Print(code);
}

SCENARIO(bad_grids) {
  const Buffer<float> out(1, -1);
  for (const Grid grid : {Grid{1LL << 32}, Grid{1, (1ULL << 32) + 1}, Grid{-1},
                          Grid{0, 1, -1}, Grid{UINT64_MAX}, Grid{5, 0, 1}}) {
    Show(kernels::put(grid, nullptr, out.get(), 2.5));
  }
  Print(out.Read()[0]);
}

SCENARIO(grid_callables) {
  const Buffer<float> x(Counting(3008));
  const Buffer<float> out(3008, -1);
  const auto blocks = [](const auto& meta) {
    return (3008 + meta.BLOCK - 1) / meta.BLOCK;
  };
  Show(kernels::add(blocks, nullptr, x.get(), x.get(), out.get(), 3008));
  Print(out.Read()[3007]);
  const auto look = [](const kernels::choose_meta& meta) {
    if (meta.MODE.is_integer()) Print(meta.MODE + 1, meta.MODE.as_double());
    Print(meta.MODE.as_string().size());
    return Grid{0};
  };
  Show(kernels::choose(look, nullptr, out.get(), 64));
  Show(kernels::choose(look, nullptr, out.get(), "abc"));
  Show(kernels::choose(look, nullptr, kernels::choose_args{out.get(), {}}));
  const auto fail = [](const auto&) -> Grid {
    throw std::runtime_error("no grid");
  };
  Show(kernels::put(fail, nullptr, out.get(), 2));
}
