// What a generated launcher header is made of: it packs its arguments into a
// key and their values, and hands both to the compiled runtime.
#ifndef INFINI_JIT_DETAIL_CALL_H_
#define INFINI_JIT_DETAIL_CALL_H_

#include <infini/jit.h>
#include <infini/jit/detail/specialize.h>
#include <infini/jit/detail/value.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace infini::jit::detail {

struct Kernel;

// Triton appends up to two scratch pointers to a kernel's parameters.
constexpr std::size_t kMaxHiddenPointers = 2;

// A key has a byte for each argument, then a word for each constant.
constexpr std::size_t CodeWords(std::size_t arguments) {
  return (arguments / 8) + 1;
}

INFINI_JIT_HIDDEN Status Launch(Kernel& kernel, const Grid& grid, void* stream,
                                const std::uint64_t* key, std::uint64_t* values,
                                void** parameters) noexcept;

INFINI_JIT_HIDDEN Status Prepare(Kernel& kernel, const std::uint64_t* key,
                                 VariantInfo* info) noexcept;

INFINI_JIT_HIDDEN Status GridCallableThrew(const Kernel& kernel) noexcept;

template <std::size_t kArguments, std::size_t kConstants>
class Call {
 public:
  INFINI_JIT_INLINE void Add(const Argument& argument, Rule rule) {
    const Specialized specialized = Specialize(Unwrap(argument), rule);
    values_[arguments_] = specialized.bits;
    AddCode(specialized.code);
  }

  INFINI_JIT_INLINE void Add(const Constant& constant) {
    key_[CodeWords(kArguments) + constants_++] = Unwrap(constant).bits;
    unset_ = unset_ || Unwrap(constant).kind == Kind::kUnset;
    AddCode(static_cast<std::uint8_t>(Unwrap(constant).kind));
  }

  // `make_meta` gives the constants, and runs only if `grid` is a callable.
  template <typename GridType, typename MakeMeta>
  INFINI_JIT_INLINE Status Launch(Kernel& kernel, const GridType& grid,
                                  void* stream, MakeMeta make_meta) {
    void* parameters[kArguments + kMaxHiddenPointers];
    if constexpr (std::is_convertible_v<const GridType&, Grid>) {
      return detail::Launch(kernel, grid, stream, key_, values_, parameters);
    } else if constexpr (std::is_invocable_r_v<Grid, const GridType&,
                                               decltype(make_meta())>) {
      // The callable must not be shown a constant that was never set.
      if (unset_) return Prepare(kernel);
#if defined(__cpp_exceptions)
      try {
#endif
        return detail::Launch(kernel, grid(make_meta()), stream, key_, values_,
                              parameters);
#if defined(__cpp_exceptions)
      } catch (...) {
        return GridCallableThrew(kernel);
      }
#endif
    } else {
      static_assert(sizeof(GridType) == 0,
                    "'grid' must be {x, y, z} in integers, or a callable that "
                    "takes the launch's constants and returns a Grid.");
      return {};
    }
  }

  Status Prepare(Kernel& kernel, VariantInfo* info = nullptr) const {
    return detail::Prepare(kernel, key_, info);
  }

 private:
  INFINI_JIT_INLINE void AddCode(std::uint8_t code) {
    key_[arguments_ / 8] |= std::uint64_t{code} << (8 * (arguments_ % 8));
    ++arguments_;
  }

  std::size_t arguments_ = 0;
  std::size_t constants_ = 0;
  bool unset_ = false;
  std::uint64_t key_[CodeWords(kArguments) + kConstants] = {};
  std::uint64_t values_[kArguments + 1];
};

// Any stream handle, but not the data pointer that arrives in its place when
// the stream is forgotten.
struct Stream {
  Stream(void* stream) : handle(stream) {}

  template <typename T,
            typename = std::enable_if_t<ElementType<T>() != kNoDType>>
  Stream(T* /*data*/) {
    static_assert(
        sizeof(T) == 0,
        "'stream' is missing: a launcher takes the grid, then a stream "
        "(or nullptr), then the kernel's arguments.");
  }

  void* handle = nullptr;
};

// The type of a positional argument that the call left out.
struct Omitted {};

template <typename T>
constexpr bool kGiven = !std::is_same_v<T, Omitted>;

template <typename T, typename... Others>
constexpr bool kIsOneOf = (std::is_same_v<T, Others> || ...);

template <typename T>
constexpr bool IsArgument(Rule rule) {
  return !kGiven<T> || std::is_same_v<T, Argument> ||
         Accepts(rule, KindOf<T, false>());
}

template <typename T>
constexpr bool IsConstant() {
  return !kGiven<T> || std::is_same_v<T, Constant> ||
         KindOf<T, true>() != Kind::kRefused;
}

// Raises no error of its own: the launcher's, which names the parameter, is the
// only one that the user sees.
template <typename Field, typename T>
INFINI_JIT_INLINE void Assign([[maybe_unused]] Field& field,
                              [[maybe_unused]] const T& value) {
  if constexpr (std::is_same_v<T, Field>) {
    field = value;
  } else if constexpr (kGiven<T>) {
    field = Field(ToValue<std::is_same_v<Field, Constant>>(value));
  }
}

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_CALL_H_
