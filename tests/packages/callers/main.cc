#include <ops/fill.h>

#include "../support.h"

int main() {
  const Buffer<float> out(2, 0);
  const auto grid = [](const auto& meta) {
    return meta.MODE.as_string().empty() ? 0 : 1;
  };
  infini::jit::Batch batch;
  Show(ops::fill(grid, nullptr, out.get(), 5.0, 2, "twice"));
  Show(ops::fill({1}, batch, out.get(), 7.0, 1, "once"));
  Show(batch.Submit(nullptr));
  Print(out.Read()[0], out.Read()[1]);
}
