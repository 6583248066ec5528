// Argument types that carry more information than a plain C++ value.
#ifndef INFINI_JIT_TYPES_H_
#define INFINI_JIT_TYPES_H_

#include <infini/jit/detail/abi.h>
#include <infini/jit/dtype.h>
#include <infini/rt/cpu/data_type_.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

static_assert(static_cast<int>(DType::kFloat64) ==
              static_cast<int>(rt::DataType::kFloat64));

// A pointer whose element type is known only at run time. A null address means
// None, except in a buffer whose size is given as 0.
class alignas(8) Pointer {
 public:
  constexpr Pointer(const void* address, DType dtype)
      : address_(address), dtype_(dtype) {}
  constexpr Pointer(const void* address, rt::DataType dtype)
      : Pointer(address, static_cast<DType>(dtype)) {}

  // The tensor fills all of the `bytes` that start at `address`.
  template <typename Type, typename Size,
            typename = std::enable_if_t<std::is_integral_v<Size>>>
  constexpr Pointer(const void* address, Type dtype, Size bytes)
      : Pointer(address, dtype) {
    bytes_ = static_cast<std::size_t>(bytes);
    real_null_ = bytes == 0;
  }

  // For a tensor with gaps between its elements. Its last element ends `bytes`
  // after `address`.
  template <typename Type, typename Size>
  static constexpr Pointer Strided(const void* address, Type dtype,
                                   Size bytes) {
    Pointer pointer(address, dtype, bytes);
    pointer.strided_ = true;
    return pointer;
  }

  // Returns a pointer to address 0, which the kernel sees as a pointer and not
  // as None.
  template <typename Type>
  static constexpr Pointer Null(Type dtype) {
    Pointer pointer(nullptr, dtype);
    pointer.real_null_ = true;
    return pointer;
  }

  constexpr const void* address() const { return address_; }
  constexpr DType dtype() const { return dtype_; }
  // Returns 0 if the size was not given.
  constexpr std::size_t bytes() const { return bytes_; }
  constexpr bool is_strided() const { return strided_; }
  constexpr bool is_none() const { return address_ == nullptr && !real_null_; }

 private:
  const void* address_;
  std::size_t bytes_ = 0;
  DType dtype_;
  bool real_null_ = false;
  bool strided_ = false;
};

// An integer that the kernel sees as i64, even if its value fits in i32.
struct Int64 {
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  explicit constexpr Int64(T number)
      : value(static_cast<std::int64_t>(number)) {}

  std::int64_t value;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_TYPES_H_
