#ifndef INFINI_JIT_DTYPE_H_
#define INFINI_JIT_DTYPE_H_

#include <cstdint>

namespace infini::jit {

// The first twelve are infini::rt::DataType's, with the same numbers.
enum class DType : std::uint8_t {
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kBool,
  kFloat8E4M3,      // tl.float8e4nv
  kFloat8E5M2,      // tl.float8e5
  kFloat8E4M3Fnuz,  // tl.float8e4b8
  kFloat8E5M2Fnuz,  // tl.float8e5b16
  kFloat8E4B15,     // tl.float8e4b15
};

}  // namespace infini::jit

#endif  // INFINI_JIT_DTYPE_H_
