// Tuples as Values. A constant tuple is interned, like a string. For an
// argument tuple, only the address is kept, as for a descriptor.
#ifndef INFINI_JIT_DETAIL_TUPLE_H_
#define INFINI_JIT_DETAIL_TUPLE_H_

#include <infini/jit/detail/value.h>
#include <infini/rt/support/float_formats.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// In a kArgumentTuple, `bits` is the address of the tuple, and `bytes` is the
// address of its TupleType.
struct TupleType {
  std::size_t size;
  Value (*item)(const void* tuple, std::size_t index);
};

// In a kConstantTuple, `bits` is an interned string that contains an array of
// StoredItem.
struct StoredItem {
  std::uint64_t kind;
  std::uint64_t bits;
};

inline Value InternTuple(const StoredItem* items, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    if (static_cast<Kind>(items[i].kind) <= Kind::kRefused) {
      return {Kind::kRefused};
    }
  }
  const Value text =
      Intern({reinterpret_cast<const char*>(items), size * sizeof(StoredItem)});
  return {text.kind == Kind::kString ? Kind::kConstantTuple : text.kind,
          text.bits};
}

inline StoredItem Stored(const Value& value) {
  return {static_cast<std::uint64_t>(value.kind), value.bits};
}

template <typename... Values>
Value ConstantTuple(const Values&... values) {
  const StoredItem items[sizeof...(Values) + 1] = {Stored(values)...};
  return InternTuple(items, sizeof...(Values));
}

constexpr bool IsTuple(Kind kind) {
  return kind == Kind::kConstantTuple || kind == Kind::kArgumentTuple;
}

inline std::size_t TupleSize(const Value& tuple) {
  using rt::support::BitCast;
  if (tuple.kind == Kind::kArgumentTuple) {
    return BitCast<const TupleType*>(tuple.bytes)->size;
  }
  return TextOf(tuple.bits).size() / sizeof(StoredItem);
}

inline Value TupleItem(const Value& tuple, std::size_t index) {
  using rt::support::BitCast;
  if (tuple.kind == Kind::kArgumentTuple) {
    return BitCast<const TupleType*>(tuple.bytes)
        ->item(BitCast<const void*>(tuple.bits), index);
  }
  StoredItem item{};
  std::memcpy(&item, TextOf(tuple.bits).data() + (index * sizeof(item)),
              sizeof(item));
  return {static_cast<Kind>(item.kind), item.bits};
}

// Returns the same constant, interned by this runtime. `value` may come from
// any runtime.
INFINI_JIT_HIDDEN inline Value Reinterned(const Value& value) {
  if (value.kind == Kind::kString) return Intern(TextOf(value.bits));
  if (value.kind != Kind::kConstantTuple) return value;
  const std::size_t size = TupleSize(value);
  auto* items = static_cast<StoredItem*>(
      __builtin_alloca((size + 1) * sizeof(StoredItem)));
  for (std::size_t i = 0; i < size; ++i) {
    items[i] = Stored(Reinterned(TupleItem(value, i)));
  }
  return InternTuple(items, size);
}

// Returns an item as Python code would see it: an integer has no fixed width,
// and a tl.constexpr is replaced by its value.
inline Value PlainItem(const Value& tuple, std::size_t index) {
  Value item = TupleItem(tuple, index);
  if (item.kind == Kind::kInt64) item.kind = Kind::kInt;
  return item.kind == Kind::kConstantItem
             ? Reinterned(*rt::support::BitCast<const Value*>(item.bits))
             : item;
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_TUPLE_H_
