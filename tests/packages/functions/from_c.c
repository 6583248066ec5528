#include <fixed/c/shifted.h>
#include <stdio.h>

int main(void) {
  float x[3] = {1, 2, 3};
  float values[3];
  const infini_jit_tensor in = {x, INFINI_JIT_DTYPE_FLOAT32, 1, {3}, 0, {0}};
  infini_jit_tensor out = {values, 0, 0, {0}, 0, {0}};
  infini_jit_workspace workspace = {0};
  char message[200];
  if (fixed_shifted_results(&in, 0.5, &out, NULL, message, sizeof message) ||
      fixed_shifted(NULL, &workspace, &in, 0.5, &out, message,
                    sizeof message)) {
    puts(message);
    return 1;
  }
  fixed_shifted_free_workspace(&workspace);
  printf("%g %g %g\n", values[0], values[1], values[2]);
  return 0;
}
