// Lets a launcher take your own tensor type.
#ifndef INFINI_JIT_TENSOR_TRAITS_H_
#define INFINI_JIT_TENSOR_TRAITS_H_

#include <infini/jit/detail/value.h>
#include <infini/jit/dtype.h>
#include <infini/jit/types.h>

namespace infini::jit {

// Specialise it, before the first call that passes a T, with:
//
//   static Pointer ToPointer(const T& tensor) noexcept;
//
// A T, a pointer to one and a std::optional of one are then arguments.
template <typename T, typename Enable = void>
struct TensorTraits {};

// The DType of a DLPack DLDataType, or of any struct with its three fields. For
// a type that Triton lacks, it gives a value that a launch refuses.
template <typename DataType>
constexpr DType DTypeFromDlpack(const DataType& type) {
  struct Row {
    int code;
    int bits;
    DType dtype;
  };
  constexpr Row kRows[] = {
      {2, 32, DType::kFloat32},
      {2, 16, DType::kFloat16},
      {4, 16, DType::kBFloat16},
      {2, 64, DType::kFloat64},
      {0, 8, DType::kInt8},
      {0, 16, DType::kInt16},
      {0, 32, DType::kInt32},
      {0, 64, DType::kInt64},
      {1, 8, DType::kUInt8},
      {1, 16, DType::kUInt16},
      {1, 32, DType::kUInt32},
      {1, 64, DType::kUInt64},
      {6, 8, DType::kBool},
      {10, 8, DType::kFloat8E4M3},
      {11, 8, DType::kFloat8E4M3Fnuz},
      {12, 8, DType::kFloat8E5M2},
      {13, 8, DType::kFloat8E5M2Fnuz},
  };
  for (const Row& row : kRows) {
    if (type.code == row.code && type.bits == row.bits && type.lanes == 1) {
      return row.dtype;
    }
  }
  return detail::kNoDType;
}

}  // namespace infini::jit

#endif  // INFINI_JIT_TENSOR_TRAITS_H_
