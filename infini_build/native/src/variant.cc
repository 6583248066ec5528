#include "variant.h"

#include <infini/jit/detail/call.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace infini::jit::detail {
namespace {

constexpr std::string_view kRecordStart = "infini-jit-variant 1 ";

std::uint32_t Crc32(std::string_view data) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      std::uint32_t remainder = byte;
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1) ^ ((remainder & 1) * 0xEDB88320U);
      }
      table[byte] = remainder;
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : data) {
    crc = kTable[(crc ^ static_cast<unsigned char>(byte)) & 0xFF] ^ (crc >> 8);
  }
  return ~crc;
}

// Removes and returns what comes before `separator`.
std::string_view Take(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

bool ReadNumbers(std::string_view text, std::vector<std::uint32_t>* numbers) {
  while (!text.empty()) {
    const std::string_view word = Take(text, ' ');
    const char* end = word.data() + word.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds
    // it.
    const auto result =
        std::from_chars(word.data(), end, numbers->emplace_back());
    if (result.ec != std::errc() || result.ptr != end) return false;
  }
  return true;
}

}  // namespace

std::optional<Variant> ParseVariant(std::string_view record,
                                    std::size_t argument_count) {
  const std::string_view first_line = Take(record, '\n');
  if (first_line != std::string(kRecordStart) + std::to_string(Crc32(record))) {
    return std::nullopt;
  }
  std::map<std::string_view, std::string_view> fields;
  for (auto line = Take(record, '\n'); !line.empty();
       line = Take(record, '\n')) {
    const std::string_view name = Take(line, ' ');
    fields[name] = line;
  }

  Variant variant;
  std::vector<std::uint32_t> block;
  std::vector<std::uint32_t> cluster;
  std::vector<std::uint32_t> scratch;
  if (!ReadNumbers(fields["slots"], &variant.slots) ||
      !ReadNumbers(fields["block"], &block) ||
      !ReadNumbers(fields["cluster"], &cluster) ||
      !ReadNumbers(fields["scratch"], &scratch) || block.size() != 2 ||
      cluster.size() != 3 || scratch.size() > 2 * kMaxHiddenPointers ||
      variant.slots.size() > argument_count || record.empty()) {
    return std::nullopt;
  }
  for (const std::uint32_t slot : variant.slots) {
    if (slot >= argument_count) return std::nullopt;
  }
  for (std::size_t i = 0; i + 1 < scratch.size(); i += 2) {
    variant.scratch.push_back({scratch[i], std::max(scratch[i + 1], 1U)});
  }
  variant.key = fields["key"];
  variant.signature = fields["signature"];
  variant.symbol = fields["symbol"];
  variant.threads = block[0];
  variant.shared_bytes = block[1];
  std::copy(cluster.begin(), cluster.end(), variant.cluster);
  variant.cooperative = fields["cooperative"] == "1";
  variant.dependent_launch = fields["dependent_launch"] == "1";
  variant.image = record;
  return variant;
}

}  // namespace infini::jit::detail
