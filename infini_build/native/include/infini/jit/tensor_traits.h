// Lets a launcher accept your own tensor type.
#ifndef INFINI_JIT_TENSOR_TRAITS_H_
#define INFINI_JIT_TENSOR_TRAITS_H_

#include <infini/jit/detail/value.h>
#include <infini/jit/dtype.h>
#include <infini/jit/types.h>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// Specialise this template before the first call that passes a T. Give the
// specialisation this function:
//
//   static Pointer ToPointer(const T& tensor) noexcept;
//
// A launcher then accepts a T, a pointer to a T, and a std::optional<T>. An
// operator needs the shape too, so it uses this function:
//
//   static Tensor ToTensor(const T& tensor);
template <typename T, typename Enable = void>
struct TensorTraits {};

// Returns the DType of a DLPack DLDataType, or of any struct that has the
// fields `code`, `bits` and `lanes`. If Triton does not support the type, the
// result is a value that a launch rejects with an error.
template <typename DataType>
constexpr DType DTypeFromDlpack(const DataType& type) {
  for (unsigned number = 0; number < detail::kDTypeCount; ++number) {
    const detail::DTypeFacts& facts = detail::kDTypes[number];
    if (type.code == facts.dlpack_code && type.bits == 8 * facts.size &&
        type.lanes == 1) {
      return static_cast<DType>(number);
    }
  }
  return detail::kNoDType;
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_TENSOR_TRAITS_H_
