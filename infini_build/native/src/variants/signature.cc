#include "variants/signature.h"

#include <algorithm>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// Returns the number of hints in `offered`, or -1 if `offered` is not valid for
// `wanted`.
int CountValidHints(std::string_view offered, std::string_view wanted) {
  const auto is_tuple = [](std::string_view item) {
    return item.rfind('(', 0) == 0;
  };
  if (is_tuple(offered) && is_tuple(wanted)) {
    const auto offered_items =
        SplitItems(offered.substr(1, offered.size() - 2));
    const auto wanted_items = SplitItems(wanted.substr(1, wanted.size() - 2));
    int hints = offered_items.size() == wanted_items.size() ? 0 : -1;
    for (std::size_t i = 0; i < wanted_items.size() && hints >= 0; ++i) {
      const int count = CountValidHints(offered_items[i], wanted_items[i]);
      hints = count < 0 ? -1 : hints + count;
    }
    return hints;
  }
  if (offered.rfind("constexpr(", 0) == 0) return offered == wanted ? 0 : -1;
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

int CountValidHints(const KernelInfo& kernel,
                    const std::vector<std::string_view>& offered,
                    const std::vector<std::string_view>& wanted) {
  int hints = offered.size() == wanted.size() ? 0 : -1;
  for (std::size_t i = 0; i < wanted.size() && hints >= 0; ++i) {
    const int equal = offered[i] == wanted[i] ? 0 : -1;
    const bool hinted =
        i < kernel.item_count && kernel.parameters[i].role == Role::kArgument;
    const int count = hinted ? CountValidHints(offered[i], wanted[i]) : equal;
    hints = count < 0 ? -1 : hints + count;
  }
  return hints;
}

}  // namespace

// A quote never appears inside a string item, so opening and closing quotes
// simply alternate.
INFINI_JIT_WEAK std::vector<std::string_view> SplitItems(
    std::string_view signature) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  bool quoted = false;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const char c = signature[i];
    quoted = quoted != (c == '\'');
    if (quoted) continue;
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (c == ',' && depth == 0) {
      items.push_back(signature.substr(start, i - start));
      start = i + 2;
    }
  }
  if (start < signature.size()) items.push_back(signature.substr(start));
  return items;
}

INFINI_JIT_WEAK int CountHints(const KernelInfo& kernel,
                               std::string_view signature) {
  const auto items = SplitItems(signature);
  return CountValidHints(kernel, items, items);
}

// From sm_90, Triton's code uses features of exactly one architecture.
INFINI_JIT_WEAK bool CanRun(std::string_view card, std::string_view built) {
  const bool is_family = card.size() == 5 && built.size() == 5 &&
                         card.substr(0, 4) == built.substr(0, 4) &&
                         card.substr(0, 3) == "sm_" && card[3] < '9';
  return card == built || (is_family && built < card);
}

INFINI_JIT_WEAK std::string_view NearestEmbedded(const KernelInfo& kernel,
                                                 std::string_view card) {
  std::string_view nearest;
  for (const EmbeddedVariant& variant : kernel.embedded) {
    if (CanRun(card, variant.target)) {
      nearest = std::max(nearest, std::string_view(variant.target));
    }
  }
  return nearest.empty() ? card : nearest;
}

INFINI_JIT_WEAK const EmbeddedVariant* BestEmbedded(
    const KernelInfo& kernel, std::string_view target,
    std::string_view signature) {
  // The call's constants must not come from the plan of another target.
  const Decorators* decorators = kernel.decorators;
  if (decorators == nullptr ||
      (decorators->plans.size == 1 && !decorators->depends_on_target)) {
    target = NearestEmbedded(kernel, target);
  }
  const auto wanted = SplitItems(signature);
  const EmbeddedVariant* best = nullptr;
  int best_hints = -1;
  for (const EmbeddedVariant& variant : kernel.embedded) {
    if (variant.target != target) continue;
    const int hints =
        CountValidHints(kernel, SplitItems(variant.signature), wanted);
    if (hints > best_hints) {
      best = &variant;
      best_hints = hints;
    }
  }
  return best;
}

INFINI_JIT_WEAK std::string QuoteForCMake(std::string_view signature) {
  std::string text = "\"";
  for (const char c : signature) {
    if (c == '"' || c == '\\' || c == '$') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
