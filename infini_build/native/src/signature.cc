#include "signature.h"

#include <infini/jit/detail/call.h>
#include <infini/jit/detail/specialize.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace infini::jit::detail {
namespace {

constexpr const char* kTypeNames[kDTypeCount] = {
    "i8",  "i16",     "i32",   "i64",     "u8",       "u16",
    "u32", "u64",     "fp16",  "bf16",    "fp32",     "fp64",
    "i1",  "fp8e4nv", "fp8e5", "fp8e4b8", "fp8e5b16", "fp8e4b15"};

// The fewest digits that read back as the same number, in any locale.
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

std::string ConstantText(Kind kind, std::uint64_t bits) {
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
      return StringText(*rt::support::BitCast<const std::string*>(bits));
    case Kind::kDType:
      return kTypeNames[bits];
    case Kind::kDefault:
      return "default";
    default:
      return "";
  }
}

std::string ArgumentText(unsigned code) {
  if (code == kCodeNone) return "None";
  if ((code & kCodeTypeMask) >= kDTypeCount) return "";
  const bool pointer = (code & kCodePointer) != 0;
  std::string text = pointer ? "*" : "";
  text += kTypeNames[code & kCodeTypeMask];
  if ((code & kCodeAligned) != 0) text += ":16";
  if ((code & kCodeOneOrBounded) != 0) text += pointer ? ":2GB" : ":1";
  return text;
}

Status BadArgument(const Parameter& parameter, unsigned code) {
  std::string message = "the argument '" + std::string(parameter.name) + "' ";
  if (code == (parameter.constant ? static_cast<unsigned>(Kind::kUnset)
                                  : unsigned{kCodeUnset})) {
    message += "is not set, and the kernel gives it no default.";
  } else if (parameter.annotation == kNoDType) {
    message +=
        "holds a DType that does not exist, or a string that could not be "
        "stored.";
  } else {
    message += code == kCodeOutOfRange ? "does not fit"
                                       : "is the wrong kind of value for";
    message += " the type that the kernel's annotation gives it (";
    message += kTypeNames[static_cast<int>(parameter.annotation)];
    message += ").";
  }
  return {StatusCode::kInvalidArgument, message};
}

// A quote never stands inside a string item, so quotes simply alternate.
std::vector<std::string_view> SplitItems(std::string_view signature) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i <= signature.size(); ++i) {
    if (i == signature.size() || (signature[i] == ',' && !quoted)) {
      items.push_back(signature.substr(start, i - start));
      start = i + 2;
    } else if (signature[i] == '\'') {
      quoted = !quoted;
    }
  }
  return items;
}

// How many hints `offered` has, or -1 if it is not valid for `wanted`.
int CountValidHints(std::string_view offered, std::string_view wanted) {
  const std::string_view offered_type = offered.substr(0, offered.find(':'));
  const std::string_view wanted_type = wanted.substr(0, wanted.find(':'));
  if (offered_type != wanted_type &&
      (offered_type != "i64" || wanted_type != "i32")) {
    return -1;
  }
  const std::string offered_hints = std::string(offered) + ':';
  const std::string wanted_hints = std::string(wanted) + ':';
  int count = 0;
  for (const char* hint : {":16:", ":1:", ":2GB:"}) {
    if (offered_hints.find(hint) == std::string::npos) continue;
    if (wanted_hints.find(hint) == std::string::npos) return -1;
    ++count;
  }
  return count;
}

}  // namespace

Status DescribeKey(const KernelInfo& kernel, const std::uint64_t* key,
                   std::string* signature) {
  const std::uint64_t* constant = key + CodeWords(kernel.parameter_count);
  for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const auto code = static_cast<std::uint8_t>(key[i / 8] >> (8 * (i % 8)));
    const std::string item =
        parameter.constant ? ConstantText(static_cast<Kind>(code), *constant++)
                           : ArgumentText(code);
    if (item.empty()) return BadArgument(parameter, code);
    *signature += (i == 0 ? "" : ", ") + item;
  }
  return {};
}

const EmbeddedVariant* BestEmbedded(const KernelInfo& kernel,
                                    std::string_view target,
                                    std::string_view signature) {
  const auto wanted = SplitItems(signature);
  const EmbeddedVariant* best = nullptr;
  int best_hints = -1;
  for (std::size_t v = 0; v < kernel.embedded_count; ++v) {
    const EmbeddedVariant& variant = kernel.embedded[v];
    if (variant.target != target) continue;
    const auto offered = SplitItems(variant.signature);
    int hints = 0;
    for (std::size_t i = 0; i < kernel.parameter_count && hints >= 0; ++i) {
      const int equal = offered[i] == wanted[i] ? 0 : -1;
      const int count = kernel.parameters[i].constant
                            ? equal
                            : CountValidHints(offered[i], wanted[i]);
      hints = count < 0 ? -1 : hints + count;
    }
    if (hints > best_hints) {
      best = &variant;
      best_hints = hints;
    }
  }
  return best;
}

std::string QuoteForCMake(std::string_view signature) {
  std::string text = "\"";
  for (const char c : signature) {
    if (c == '"' || c == '\\' || c == '$') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace infini::jit::detail
