#ifndef INFINI_JIT_TENSOR_DESCRIPTOR_H_
#define INFINI_JIT_TENSOR_DESCRIPTOR_H_

#include <infini/jit/detail/value.h>
#include <infini/jit/sizes.h>
#include <infini/jit/types.h>

#include <cstdint>
#include <type_traits>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// The value that a load returns for an element outside the tensor.
enum class Padding : std::uint8_t { kZero, kNan };

// A tensor, and the shape of the blocks that a kernel loads and stores. A
// descriptor is plain data. Each launch checks the descriptor, and converts it
// to the form that the device needs.
struct TensorDescriptor {
  // Strides are in elements, not in bytes.
  TensorDescriptor(Pointer tensor, const Sizes& sizes, const Sizes& steps,
                   const Sizes& block, Padding outside = Padding::kZero,
                   bool to_tf32 = false)
      : base(tensor),
        shape(sizes),
        strides(steps),
        block_shape(block),
        padding(outside),
        round_f32_to_tf32(to_tf32) {}

  template <typename T, typename = std::enable_if_t<detail::ElementType<T>() !=
                                                    detail::kNoDType>>
  TensorDescriptor(T* tensor, const Sizes& sizes, const Sizes& steps,
                   const Sizes& block, Padding outside = Padding::kZero,
                   bool to_tf32 = false)
      : TensorDescriptor({tensor, detail::ElementType<T>()}, sizes, steps,
                         block, outside, to_tf32) {}

  Pointer base;
  Sizes shape;
  Sizes strides;
  Sizes block_shape;
  Padding padding;
  bool round_f32_to_tf32;  // Applies to the values that a kernel loads.
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_TENSOR_DESCRIPTOR_H_
