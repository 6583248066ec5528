#include "variants/variant.h"

#include <infini/jit/detail/packed.h>

#include <algorithm>
#include <set>
#include <utility>

#include "storage/cache_file.h"
#include "support/text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
INFINI_JIT_WEAK std::optional<Variant> ParseVariant(
    std::string_view text, std::size_t argument_count) {
  auto file = ParseCacheFile(kVariantFile, text);
  if (!file) return std::nullopt;
  auto& fields = file->fields;
  bool damaged = file->payload.empty();
  const auto numbers = [&](std::string_view field) {
    std::vector<std::uint32_t> found;
    for (std::string_view rest = fields[field]; !rest.empty();) {
      const auto number = ParseNumber<std::uint32_t>(TakeUntil(rest, ' '));
      damaged = damaged || !number;
      found.push_back(number.value_or(0));
    }
    return found;
  };
  const auto slots = numbers("slots");
  const auto block = numbers("block");
  const auto cluster = numbers("cluster");
  const auto scratch = numbers("scratch");
  const auto flags = numbers("descriptor_flags");
  const auto columns = numbers("tensor_memory");
  Variant variant;
  variant.slots.assign(slots.begin(), slots.end());
  variant.leaves = numbers("leaves");
  variant.vendor = numbers("vendor");
  variant.accesses = numbers("accesses");
  if (damaged || block.size() != 2 || cluster.size() != 3 ||
      scratch.size() > 2 * kMaxHiddenPointers ||
      slots.size() > std::max(argument_count, variant.leaves.size()) ||
      columns.size() > 1 || flags.size() > 1 ||
      (!flags.empty() && flags[0] > 2)) {
    return std::nullopt;
  }
  variant.leaves.resize(variant.slots.size());
  variant.accesses.resize(variant.slots.size() + 1, kReads | kWrites);
  std::set<std::pair<std::uint32_t, std::uint32_t>> places;
  for (std::size_t i = 0; i < variant.slots.size(); ++i) {
    if (variant.slots[i] >= argument_count ||
        !places.emplace(variant.slots[i], variant.leaves[i]).second) {
      return std::nullopt;
    }
  }
  for (std::size_t i = 0; i + 1 < scratch.size(); i += 2) {
    variant.scratch.push_back({scratch[i], std::max(scratch[i + 1], 1U)});
  }
  for (;;) {
    const std::string name = "map" + std::to_string(variant.tensor_maps.size());
    if (fields.count(name) == 0) break;
    const auto map = numbers(name);
    if (damaged || map.size() < 5) return std::nullopt;
    variant.tensor_maps.push_back(
        {map[0], map[1], map[2], map[3] != 0, {map.begin() + 4, map.end()}});
  }
  variant.descriptor_flags = flags.empty() ? 0 : flags[0];
  variant.key = fields["key"];
  variant.signature = fields["signature"];
  variant.symbol = fields["symbol"];
  variant.threads = block[0];
  variant.shared_bytes = block[1];
  variant.tensor_memory_columns = columns.empty() ? 0 : columns[0];
  std::copy(cluster.begin(), cluster.end(), variant.cluster);
  variant.cooperative = fields["cooperative"] == "1";
  variant.dependent_launch = fields["dependent_launch"] == "1";
  variant.image = file->payload;
  return variant;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
