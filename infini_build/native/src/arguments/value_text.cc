#include "arguments/value_text.h"

#include <infini/jit/detail/tuple.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "arguments/descriptor.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

template <typename Number>
const char* TypeName(Number type) {
  return kDTypes[static_cast<std::size_t>(type)].name;
}

// Writes the fewest digits that parse back to the same number, in any locale.
std::string FloatText(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  char digits[48] = {};
  for (int precision = 1; precision <= 17; ++precision) {
    std::snprintf(digits, sizeof(digits), "%.*g", precision, number);
    if (std::strtod(digits, nullptr) == number) break;
  }
  std::string text;
  for (const char c : std::string_view(digits)) {
    if (std::string_view("0123456789e+-").find(c) != std::string_view::npos) {
      text += c;
    } else if (text.back() != '.') {
      text += '.';
    }
  }
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string StringText(std::string_view value) {
  std::string text = "'";
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F || c == '\\' || c == '\'') {
      constexpr char kHex[] = "0123456789abcdef";
      text += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    } else {
      text += c;
    }
  }
  return text + "'";
}

std::string DescriptorText(const TensorDescriptor& descriptor) {
  if (DescriptorFault(descriptor) != nullptr) return "";
  std::string text = "tensordesc<";
  text += TypeName(descriptor.base.dtype());
  for (std::size_t axis = 0; axis < descriptor.block_shape.rank(); ++axis) {
    text += axis == 0 ? "[" : ", ";
    text += std::to_string(descriptor.block_shape[axis]);
  }
  return text + "]>";
}

// Returns an empty string if the text of any item is empty.
template <typename ItemText>
std::string TupleText(const Value& tuple, const ItemText& item_text) {
  std::string text;
  for (std::size_t i = 0; i < TupleSize(tuple); ++i) {
    const std::string item = item_text(i);
    if (item.empty()) return "";
    text += (i == 0 ? "" : ", ") + item;
  }
  return '(' + text + (TupleSize(tuple) == 1 ? ",)" : ")");
}

}  // namespace

INFINI_JIT_WEAK std::string ConstantText(Kind kind, std::uint64_t bits) {
  switch (kind) {
    case Kind::kNone:
      return "None";
    case Kind::kBool:
      return bits != 0 ? "True" : "False";
    case Kind::kInt:
      return std::to_string(static_cast<std::int64_t>(bits));
    case Kind::kHugeInt:
      return std::to_string(bits);
    case Kind::kFloat:
      return FloatText(rt::support::BitCast<double>(bits));
    case Kind::kString:
      return StringText(TextOf(bits));
    case Kind::kDType:
      return std::string(bits < kTorchDType ? "" : "torch.") +
             TypeName(bits % kTorchDType);
    case Kind::kDefault:
      return "default";
    case Kind::kConstantTuple: {
      std::string text;
      for (std::size_t i = 0; i < TupleSize({kind, bits}); ++i) {
        const Value item = TupleItem({kind, bits}, i);
        text += (i == 0 ? "" : " ") + ConstantText(item.kind, item.bits) + ',';
      }
      return '(' + text + ')';
    }
    default:
      return "";
  }
}

INFINI_JIT_WEAK std::string TypeText(unsigned code, bool may_bound) {
  if (code == kCodeNone) return "None";
  if ((code & kCodeTypeMask) >= kDTypeCount) return "";
  const bool pointer = (code & kCodePointer) != 0;
  std::string text = pointer ? "*" : "";
  text += TypeName(code & kCodeTypeMask);
  if ((code & kCodeAligned) != 0) text += ":16";
  if ((code & kCodeOneOrBounded) != 0) {
    text += !pointer ? ":1" : may_bound ? ":2GB" : "";
  }
  return text;
}

INFINI_JIT_WEAK std::string CompositeText(const Value& value, const Rule* rule,
                                          bool for_any_device) {
  if (value.kind == Kind::kDescriptor) {
    return DescriptorText(DescriptorOf(value));
  }
  if (rule == nullptr) return "";
  if (value.kind == Kind::kArgumentTuple) {
    return TupleText(value, [&](std::size_t i) {
      return CompositeText(TupleItem(value, i), rule, for_any_device);
    });
  }
  if (value.kind != Kind::kConstantItem) {
    return TypeText(Specialize(value, *rule).code,
                    for_any_device || rule->Has(kBoundsRange));
  }
  const auto* constant = rt::support::BitCast<const Value*>(value.bits);
  const std::string text = ConstantText(constant->kind, constant->bits);
  return text.empty() ? "" : "constexpr(" + text + ')';
}

INFINI_JIT_WEAK std::string NumberText(const Value& value) {
  return ConstantText(value.kind == Kind::kInt64 ? Kind::kInt : value.kind,
                      value.bits);
}

INFINI_JIT_WEAK std::string ValueText(const Value& value,
                                      const AddressMap& shown) {
  switch (value.kind) {
    case Kind::kPointer:
      return TypeText(MakeCode(value.element, false, false, true), false) +
             '@' + std::to_string(shown(value.bits));
    case Kind::kDescriptor:
      return DescriptorText(DescriptorOf(value));
    case Kind::kArgumentTuple:
      return TupleText(value, [&](std::size_t i) {
        return ValueText(PlainItem(value, i), shown);
      });
    default:
      return NumberText(value);
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
