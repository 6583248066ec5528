#ifndef INFINI_JIT_TENSOR_DESCRIPTOR_H_
#define INFINI_JIT_TENSOR_DESCRIPTOR_H_

#include <infini/jit/detail/value.h>
#include <infini/jit/types.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace infini::jit {

// A number for each axis: {rows, columns}, or a container of integers.
class Sizes {
 public:
  static constexpr std::size_t kMaxRank = 5;

  template <typename... T,
            typename = std::enable_if_t<(std::is_integral_v<T> && ...)>>
  constexpr Sizes(T... sizes) {
    (Add(static_cast<std::int64_t>(sizes)), ...);
  }

  template <typename Container,
            typename = decltype(std::declval<const Container&>().begin())>
  Sizes(const Container& sizes) {
    for (const auto size : sizes) Add(static_cast<std::int64_t>(size));
  }

  // It can exceed kMaxRank; a launch then refuses the descriptor.
  constexpr std::size_t rank() const { return rank_; }
  constexpr const std::int64_t& operator[](std::size_t axis) const {
    return sizes_[axis];
  }

 private:
  constexpr void Add(std::int64_t size) {
    if (rank_ < kMaxRank) sizes_[rank_] = size;
    ++rank_;
  }

  std::int64_t sizes_[kMaxRank] = {};
  std::size_t rank_ = 0;
};

// What a load gives outside the tensor.
enum class Padding : std::uint8_t { kZero, kNan };

// A tensor, and the block in which a kernel loads and stores it. It is plain
// data: a launch checks it, and turns it into what the device needs.
struct TensorDescriptor {
  // Strides count elements.
  TensorDescriptor(Pointer tensor, const Sizes& sizes, const Sizes& steps,
                   const Sizes& block, Padding outside = Padding::kZero)
      : base(tensor),
        shape(sizes),
        strides(steps),
        block_shape(block),
        padding(outside) {}

  template <typename T, typename = std::enable_if_t<detail::ElementType<T>() !=
                                                    detail::kNoDType>>
  TensorDescriptor(T* tensor, const Sizes& sizes, const Sizes& steps,
                   const Sizes& block, Padding outside = Padding::kZero)
      : TensorDescriptor({tensor, detail::ElementType<T>()}, sizes, steps,
                         block, outside) {}

  Pointer base;
  Sizes shape;
  Sizes strides;
  Sizes block_shape;
  Padding padding;
};

}  // namespace infini::jit

#endif  // INFINI_JIT_TENSOR_DESCRIPTOR_H_
