#include "tuning/made_configs.h"

#include <algorithm>
#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>

#include "arguments/value_text.h"
#include "support/locks.h"
#include "support/text.h"
#include "variants/signature.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// Returns the index of the parameter, or kernel.item_count.
std::size_t SlotOf(const KernelInfo& kernel, std::string_view name) {
  std::size_t slot = 0;
  while (slot < kernel.item_count && kernel.parameters[slot].name != name) {
    ++slot;
  }
  return slot;
}

// `column` is the name's index in Decorators::tuned.
std::optional<Value> ReadValue(const Plan& plan, std::size_t column,
                               const std::string& text) {
  std::istringstream whole(text);
  std::istringstream real(text);
  whole.imbue(std::locale::classic());
  real.imbue(std::locale::classic());
  std::int64_t integer = 0;
  double number = 0;
  whole >> integer;
  real >> number;
  std::vector<Value> known{
      {Kind::kNone},
      {Kind::kBool, 0},
      {Kind::kBool, 1},
      {Kind::kInt, static_cast<std::uint64_t>(integer)},
      {Kind::kFloat, rt::support::BitCast<std::uint64_t>(number)}};
  for (std::size_t row = 0; row <= plan.configs.size; ++row) {
    const Value& listed = plan.tuned(row)[column];
    known.push_back({listed.kind, listed.bits});
  }
  for (const Value& value : known) {
    if (NumberText(value) == text) return value;
  }
  return std::nullopt;
}

}  // namespace

INFINI_JIT_WEAK std::string LineOf(const KernelInfo& kernel,
                                   const Config& config) {
  std::string line = config.name;
  for (const std::size_t slot : config.zeroed) {
    line.append("\t").append(kernel.parameters[slot].name);
  }
  return line;
}

INFINI_JIT_WEAK const Config* MadeConfigs::Read(const KernelInfo& kernel,
                                                const Plan& plan,
                                                std::string_view line) {
  for (const Config& listed : plan.configs) {
    if (LineOf(kernel, listed) == line) return &listed;
  }
  const std::pair<const Plan*, std::string> key(&plan, line);
  const Span<const char*>& names = kernel.decorators->tuned;
  Made made{};
  made.name = TakeUntil(line, '\t');
  while (!line.empty()) {
    made.zeroed.push_back(SlotOf(kernel, TakeUntil(line, '\t')));
    if (made.zeroed.back() >= kernel.argument_count) return nullptr;
  }
  const Value* defaults = plan.tuned(plan.configs.size);
  made.values.assign(defaults, defaults + names.size);
  for (const std::string_view item : SplitItems(made.name)) {
    std::string_view text = item;
    const std::string_view name = TakeUntil(text, '=');
    const auto column = static_cast<std::size_t>(
        std::find(names.begin(), names.end(), name) - names.begin());
    if (column == names.size) return nullptr;
    const auto value = ReadValue(plan, column, std::string(text));
    if (!value) return nullptr;
    made.values[column] = *value;
    // A signature lists the computed values separately.
    if (SlotOf(kernel, name) != kernel.item_count) continue;
    made.suffix.append(made.suffix.empty() ? "" : ", ").append(item);
  }
  const BriefLock lock;
  const auto [place, is_new] = made_.emplace(key, std::move(made));
  Made& kept = place->second;
  if (is_new) {
    kept.config = {kept.name.c_str(),
                   kept.suffix.c_str(),
                   {kept.zeroed.data(), kept.zeroed.size()},
                   kept.values.data()};
  }
  return &kept.config;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
