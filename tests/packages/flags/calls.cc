// Uses every kind of value that a caller passes to the runtime, or that the
// runtime returns to a caller.
#include <kernels/report.h>

#include <cstdio>
#include <cstdlib>
#include <string>

void CALLS(const char* number);

void CALLS(const char* number) {
  alignas(16) int out[8] = {};
  kernels::report_args args;
  args.out = &out[0];
  args.x = std::strtod(number, nullptr);
  const std::string note = "longer than a short string";
  args.NOTE = note;
  args.STEP = std::strtod("0.1", nullptr);
  const auto grid = [](const auto& meta) {
    return meta.NOTE.as_string().size() == 26 ? 1 : 0;
  };
  infini::jit::VariantInfo info;
  const bool ok = kernels::report_prepare(args, &info).ok() &&
                  kernels::report(grid, nullptr, args).ok();
  std::printf("%d %d %d %d %d %d\n", ok, out[0], out[1], out[2], out[3],
              out[4]);
  std::printf("%s\n", std::string(info.signature).c_str());
  const infini::jit::Status failed =
      kernels::report({-1}, nullptr, &out[0], 1, note, 2);
  std::printf("%d %s\n", static_cast<int>(failed.code()),
              failed.message().c_str());
}
