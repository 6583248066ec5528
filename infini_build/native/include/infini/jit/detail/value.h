// Value is the common form of every argument and constant. Generated sources
// include this header and no toolkit header, so that they compile quickly.
#ifndef INFINI_JIT_DETAIL_VALUE_H_
#define INFINI_JIT_DETAIL_VALUE_H_

#include <infini/jit/detail/attributes.h>
#include <infini/jit/detail/tables.h>
#include <infini/jit/dtype.h>
#include <infini/rt/support/float_formats.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

enum class Kind : std::uint8_t {
  kUnset,
  kRefused,  // A C++ type or value that no kernel accepts.
  kNone,
  kPointer,
  kInt,
  kHugeInt,  // 2^63 and above.
  kInt64,
  kFloat,
  kBool,
  kString,      // TextOf reads `bits`.
  kDType,       // `bits` is a DType, perhaps with kTorchDType.
  kDefault,     // A Python default that C++ cannot represent.
  kDescriptor,  // `bits` is the address of a TensorDescriptor.
  // Only heuristics produce these two kinds.
  kWideInt,  // `bytes` is the high word.
  kError,    // `bits` is the address of the reason.
  // tuple.h reads these kinds.
  kConstantTuple,
  kArgumentTuple,
  kConstantItem,  // `bits` is the address of a Constant's Value.
};

constexpr auto kNoDType = static_cast<DType>(kDTypeCount);

// In Python, a tensor has one of PyTorch's dtypes, which never equals one of
// Triton's dtypes.
constexpr std::uint64_t kTorchDType = 64;

// For a kPointer, `bytes` has the distance to the end of the buffer, or 0 if
// that is unknown. Its high bits have these other facts.
constexpr std::size_t kSpanMask = (std::size_t{1} << 48) - 1;
constexpr int kPlaceShift = 48;
constexpr std::size_t kEmpty = std::size_t{1} << 62;
// The span also has memory that is not part of the tensor.
constexpr std::size_t kStrided = std::size_t{1} << 63;

// The device that a buffer is said to be on. The place of an accelerator is
// kFirstCard plus its index.
enum Place : std::uint16_t {
  kAnyPlace,
  kHost,
  kFirstCard,
  kOtherKindOfCard = 0xFFF,
};

constexpr unsigned PlaceIn(std::size_t bytes) {
  return (bytes >> kPlaceShift) & kOtherKindOfCard;
}

// The `bytes` of a default value, which Python's decorators do not see.
constexpr std::size_t kOmitted = std::size_t{1} << 61;

constexpr int SizeOf(DType type) {
  return kDTypes[static_cast<int>(type)].size;
}

// Of the types that are passed to the runtime, only Value has padding between
// its members. A project can turn on struct packing in two ways. The pragma
// undoes one of them, and alignas undoes the other.
#pragma pack(push, 8)
struct Value {
  Kind kind = Kind::kUnset;
  alignas(8) std::uint64_t bits = 0;
  DType element = kNoDType;
  alignas(8) std::size_t bytes = 0;
};
#pragma pack(pop)

constexpr Value AsOmitted(Value value) {
  value.bytes = kOmitted;
  return value;
}

// Returns the same address for equal text, as long as the runtime is loaded.
// Returns kRefused if memory runs out. It allocates only for new text, and it
// takes no lock.
INFINI_JIT_HIDDEN Value Intern(std::string_view text) noexcept;
// Call this only when the library is being unloaded.
INFINI_JIT_HIDDEN void FreeInterned();

// `bits` is from Intern.
INFINI_JIT_INLINE std::string_view TextOf(std::uint64_t bits) {
  return *rt::support::BitCast<const std::string_view*>(bits);
}

// Returns the element type of a T*, or kNoDType. convert.h defines this
// function.
template <typename Qualified>
constexpr DType ElementType();

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_VALUE_H_
