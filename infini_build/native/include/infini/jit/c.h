/* The types that a launcher's C header uses. They have no unions and no bit
 * fields, so that any language can declare them. */
#ifndef INFINI_JIT_C_H_
#define INFINI_JIT_C_H_

#include <infini/jit/c_enumerators.h>
#include <stddef.h>
#include <stdint.h>

/* The values of `kind`. Each comment names the members that hold the value. */
enum {
  INFINI_JIT_UNSET = 0, /* The parameter uses its Python default. */
  INFINI_JIT_NONE = 1,
  INFINI_JIT_POINTER = 2, /* `address`, `dtype`, and `size` in bytes or 0. */
  INFINI_JIT_INT = 3,     /* `integer`. It is i32 if it fits. */
  INFINI_JIT_INT64 = 4,   /* `integer`. It is always i64. */
  INFINI_JIT_UINT = 5,    /* `integer`, read as unsigned. */
  INFINI_JIT_FLOAT = 6,   /* `real`. */
  INFINI_JIT_BOOL = 7,    /* `integer`. */
  INFINI_JIT_STRING = 8,  /* `size` bytes of UTF-8 at `address`. */
  INFINI_JIT_DTYPE = 9,   /* `dtype`. */
  INFINI_JIT_TUPLE = 10,  /* `size` values at `address`. */
  /* An infini_jit_descriptor at `address`. `integer` is round_f32_to_tf32. */
  INFINI_JIT_DESCRIPTOR = 11,
  /* Only in a tuple: the value at `address`, passed as a tl.constexpr. */
  INFINI_JIT_CONSTEXPR = 12,
  INFINI_JIT_EMPTY = 13 /* A tensor of `dtype` that has no elements. */
};

/* One argument or constant. `kind` says which other members are used. */
typedef struct infini_jit_value {
  int32_t kind;
  int32_t dtype;
  int64_t integer;
  double real;
  const void* address;
  size_t size;
} infini_jit_value;

/* A tensor, and the shape of the blocks that a kernel loads and stores. */
typedef struct infini_jit_descriptor {
  const void* base;
  int32_t dtype;
  int32_t rank;
  int64_t shape[5];
  int64_t strides[5]; /* In elements. */
  int64_t block_shape[5];
  int32_t pads_with_nan;
} infini_jit_descriptor;

/* A tensor, for an operator. Without `has_strides`, it is contiguous. */
typedef struct infini_jit_tensor {
  const void* data;
  int32_t dtype;
  int32_t rank;
  int64_t shape[8];
  int32_t has_strides;
  int64_t strides[8]; /* In elements. */
} infini_jit_tensor;

/* The memory for operators' temporary tensors. Start with all zeros, and it
 * grows on demand. To use your own buffer, set the first three members. */
typedef struct infini_jit_workspace {
  void* memory;
  size_t bytes;
  uint64_t is_callers;
  uint64_t state[6];
} infini_jit_workspace;

typedef struct infini_jit_grid {
  int64_t x, y, z;
} infini_jit_grid;

static inline infini_jit_value infini_jit_make(int32_t kind, int32_t dtype,
                                               int64_t integer, double real,
                                               const void* address,
                                               size_t size) {
  const infini_jit_value value = {kind, dtype, integer, real, address, size};
  return value;
}

static inline infini_jit_value infini_jit_none(void) {
  return infini_jit_make(INFINI_JIT_NONE, 0, 0, 0, NULL, 0);
}

/* A null address means None. `bytes` is the size of the buffer, or 0 if the
 * size is unknown. */
static inline infini_jit_value infini_jit_pointer(const void* address,
                                                  int32_t dtype, size_t bytes) {
  return infini_jit_make(INFINI_JIT_POINTER, dtype, 0, 0, address, bytes);
}

static inline infini_jit_value infini_jit_empty(int32_t dtype) {
  return infini_jit_make(INFINI_JIT_EMPTY, dtype, 0, 0, NULL, 0);
}

static inline infini_jit_value infini_jit_int(int64_t number) {
  return infini_jit_make(INFINI_JIT_INT, 0, number, 0, NULL, 0);
}

static inline infini_jit_value infini_jit_float(double number) {
  return infini_jit_make(INFINI_JIT_FLOAT, 0, 0, number, NULL, 0);
}

static inline infini_jit_value infini_jit_bool(int truth) {
  return infini_jit_make(INFINI_JIT_BOOL, 0, truth, 0, NULL, 0);
}

static inline infini_jit_value infini_jit_string(const char* text) {
  return infini_jit_make(INFINI_JIT_STRING, 0, 0, 0, text,
                         __builtin_strlen(text));
}

static inline infini_jit_value infini_jit_dtype(int32_t dtype) {
  return infini_jit_make(INFINI_JIT_DTYPE, dtype, 0, 0, NULL, 0);
}

static inline infini_jit_value infini_jit_tuple(const infini_jit_value* items,
                                                size_t count) {
  return infini_jit_make(INFINI_JIT_TUPLE, 0, 0, 0, items, count);
}

#endif /* INFINI_JIT_C_H_ */
