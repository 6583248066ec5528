/* This program is only for the CPU device, because it passes host memory. */
#include <ops/c/fill.h>
#include <ops/c/mixed.h>
#include <own/c/fill.h>
#include <stdio.h>

static char message[200];

static void Cover(const ops_fill_meta* meta, void* size,
                  infini_jit_grid* grid) {
  grid->x = (*(int*)size + meta->BLOCK.integer - 1) / meta->BLOCK.integer;
}

static void Fill(void) {
  float out[11] = {0};
  int size = 10;
  ops_fill_args args = {0};
  int status;
  args.out = infini_jit_pointer(out, INFINI_JIT_DTYPE_FLOAT32, 0);
  args.restrict_ = infini_jit_float(1.5);
  args.MODE = infini_jit_string("twice");
  status = ops_fill_prepare(&args, message, sizeof message);
  printf("%d %s\n", status == INFINI_JIT_INVALID_ARGUMENT, message);
  args.n = infini_jit_int(size);
  status =
      ops_fill_launch_with(Cover, &size, NULL, &args, message, sizeof message);
  printf("%d [%s] %g %g\n", status, message, out[9], out[10]);
  args.extra.kind = 99;
  status = ops_fill_prepare(&args, message, 10);
  printf("%d %s %d\n", status, message,
         own_fill_launch(NULL, NULL, NULL, NULL, 0));
}

static void Mixed(void) {
  __attribute__((aligned(16))) float data[4] = {1, 2, 3, 4};
  const infini_jit_grid grid = {1, 1, 1};
  const infini_jit_descriptor tiles = {
      data, INFINI_JIT_DTYPE_FLOAT32, 2, {1, 4}, {4, 1}, {1, 4}, 0};
  const infini_jit_value hundred = infini_jit_int(100);
  const infini_jit_value inner[] = {
      infini_jit_float(0.75), {INFINI_JIT_CONSTEXPR, 0, 0, 0, &hundred, 0}};
  const infini_jit_value parts[] = {
      infini_jit_pointer(data + 1, INFINI_JIT_DTYPE_FLOAT32, 0),
      infini_jit_tuple(inner, 2)};
  const infini_jit_value kind[] = {infini_jit_dtype(INFINI_JIT_DTYPE_INT32),
                                   infini_jit_float(0.25)};
  float out = 0;
  outer_inner_mixed_args args = {0};
  args.out = infini_jit_pointer(&out, INFINI_JIT_DTYPE_FLOAT32, 0);
  args.parts = infini_jit_tuple(parts, 2);
  args.tiles.kind = INFINI_JIT_DESCRIPTOR;
  args.tiles.address = &tiles;
  args.KIND = infini_jit_tuple(kind, 2);
  outer_inner_mixed_launch(&grid, NULL, &args, message, sizeof message);
  printf("[%s] %g\n", message, out);
}

int main(void) {
  Fill();
  Mixed();
  return 0;
}
