#include <ops/c/gdn.h>
#include <stdio.h>

// `data` has q, k, v, g, beta, the initial state, o and the final state.
int GdnFromC(void* stream, void* const data[8], int64_t length) {
  infini_jit_tensor t[8];
  for (int i = 0; i < 8; ++i) {
    const int is_state = i == 5 || i == 7;
    const infini_jit_tensor tensor = {
        .data = data[i],
        .dtype = is_state || i == 3 ? INFINI_JIT_DTYPE_FLOAT32
                                    : INFINI_JIT_DTYPE_BFLOAT16,
        .rank = i == 3 || i == 4 ? 3 : 4,
        .shape = {1, is_state ? 2 : length, is_state ? 64 : 2, 64}};
    t[i] = tensor;
  }
  static infini_jit_workspace workspace;
  char message[300];
  const int code = ops_gdn(stream, &workspace, &t[0], &t[1], &t[2], &t[3],
                           &t[4], &t[5], &t[6], &t[7], message, sizeof message);
  if (code != 0) puts(message);
  return code;
}
