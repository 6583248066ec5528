#ifndef INFINI_JIT_GRID_H_
#define INFINI_JIT_GRID_H_

#include <infini/jit/detail/abi.h>

#include <cstdint>
#include <type_traits>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

class Constant;

// The number of program instances to run along each axis. The sizes are signed
// 64-bit integers, so that a launch can detect an invalid size and return an
// error.
struct Grid {
  template <typename T>
  static constexpr bool kIsSize =
      std::is_integral_v<T> || std::is_same_v<T, Constant>;

  template <typename X, typename Y = int, typename Z = int,
            typename = std::enable_if_t<kIsSize<X> && kIsSize<Y> && kIsSize<Z>>>
  constexpr Grid(X size_x, Y size_y = 1, Z size_z = 1)
      : x(Widen(size_x)), y(Widen(size_y)), z(Widen(size_z)) {}

  std::int64_t x;
  std::int64_t y;
  std::int64_t z;

 private:
  template <typename T>
  static constexpr std::int64_t Widen(T size) {
    if constexpr (std::is_same_v<T, Constant>) {
      if (!size.is_integer()) return -1;
    } else if constexpr (sizeof(T) > 8 ||
                         (sizeof(T) == 8 && std::is_unsigned_v<T>)) {
      if (size > static_cast<T>(INT64_MAX)) return INT64_MAX;
    }
    return static_cast<std::int64_t>(size);
  }
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_GRID_H_
