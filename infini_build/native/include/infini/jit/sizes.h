#ifndef INFINI_JIT_SIZES_H_
#define INFINI_JIT_SIZES_H_

#include <infini/jit/detail/abi.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// One number for each axis. Write {rows, columns}, or pass a container of
// integers.
template <std::size_t kMost>
class Axes {
 public:
  static constexpr std::size_t kMaxRank = kMost;

  template <typename... T,
            typename = std::enable_if_t<(std::is_integral_v<T> && ...)>>
  constexpr Axes(T... sizes) {
    (Add(static_cast<std::int64_t>(sizes)), ...);
  }

  template <typename Container,
            typename = decltype(std::declval<const Container&>().begin())>
  Axes(const Container& sizes) {
    for (const auto size : sizes) Add(static_cast<std::int64_t>(size));
  }

  // The rank can exceed kMaxRank. The call then fails with an error.
  constexpr std::size_t rank() const { return rank_; }
  constexpr const std::int64_t& operator[](std::size_t axis) const {
    return sizes_[axis];
  }
  constexpr const std::int64_t* begin() const { return sizes_; }
  constexpr const std::int64_t* end() const {
    return sizes_ + (rank_ < kMaxRank ? rank_ : kMaxRank);
  }

  constexpr void Add(std::int64_t size) {
    if (rank_ < kMaxRank) sizes_[rank_] = size;
    ++rank_;
  }

 private:
  std::int64_t sizes_[kMaxRank] = {};
  std::size_t rank_ = 0;
};

using Sizes = Axes<5>;  // Of a TensorDescriptor.
using Shape = Axes<8>;  // Of a Tensor.

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_SIZES_H_
