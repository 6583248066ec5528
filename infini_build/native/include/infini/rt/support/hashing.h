// Defines HashCombine. InfiniRT's header puts this function in the global
// namespace, and InfiniOps expects it there.
#ifndef INFINI_RT_SUPPORT_HASHING_H_
#define INFINI_RT_SUPPORT_HASHING_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <vector>

namespace infini::rt::support {

constexpr std::size_t Mixed(std::size_t seed, std::size_t number) {
  constexpr std::size_t kOdd = 0x9e3779b97f4a7c15U;
  const std::size_t product = ((seed + kOdd) ^ number) * kOdd;
  return product ^ (product >> 29U);
}

// Holds the hash of any value that is converted to it.
struct Hashed {
  template <typename T, typename Hash = std::hash<std::decay_t<const T>>,
            typename = decltype(Hash())>
  Hashed(const T& value) : number(Hash()(value)) {}

  template <typename T>
  Hashed(const std::vector<T>& values) : number(values.size()) {
    for (const T& value : values) number = Mixed(number, Hashed(value).number);
  }

  template <typename T>
  Hashed(const std::optional<T>& value)
      : number(value ? Mixed(2, Hashed(*value).number) : 0) {}

  std::size_t number;
};

namespace global {

// Both arguments need a conversion, so overload resolution always prefers a
// program's own HashCombine.
inline void HashCombine(std::reference_wrapper<std::size_t> seed,
                        Hashed value) {
  seed.get() = Mixed(seed, value.number);
}

}  // namespace global
}  // namespace infini::rt::support

// NOLINTNEXTLINE(google-build-using-namespace,google-global-names-in-headers)
using namespace infini::rt::support::global;

#endif  // INFINI_RT_SUPPORT_HASHING_H_
