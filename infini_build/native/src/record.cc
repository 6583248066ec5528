#include "record.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace infini::jit::detail {
namespace {

// Eight bytes a step: a first launch waits for this.
std::uint32_t Crc32(std::string_view data) {
  static constexpr auto kTables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> tables{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t remainder = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) {
          remainder = (remainder >> 1) ^ ((remainder & 1) * 0xEDB88320U);
        }
        table[byte] = remainder;
      }
    }
    return tables;
  }();
  std::uint32_t crc = ~0U;
  for (; data.size() >= 8; data.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.data(), 8);
    word ^= crc;
    crc = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      crc ^= kTables[7 - i][(word >> (8 * i)) & 0xFF];
    }
  }
  for (const char byte : data) {
    const auto index = (crc ^ static_cast<unsigned char>(byte)) & 0xFF;
    crc = kTables[0][index] ^ (crc >> 8);
  }
  return ~crc;
}

std::string RecordName(std::string_view kind) {
  return "infini-jit-" + std::string(kind);
}

std::string FirstLine(std::string_view kind, std::string_view rest) {
  return RecordName(kind) + " 1 " + std::to_string(Crc32(rest));
}

}  // namespace

std::string_view Take(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::optional<Record> ParseRecord(std::string_view kind,
                                  std::string_view text) {
  const std::string_view first_line = Take(text, '\n');
  if (first_line != FirstLine(kind, text)) return std::nullopt;
  Record record;
  for (auto line = Take(text, '\n'); !line.empty(); line = Take(text, '\n')) {
    const std::string_view name = Take(line, ' ');
    record.fields[name] = line;
  }
  record.payload = text;
  return record;
}

bool IsNewerRecord(std::string_view kind, std::string_view text) {
  if (Take(text, ' ') != RecordName(kind)) return false;
  const std::string_view version = Take(text, ' ');
  return version > "1" &&
         version.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string FormatRecord(std::string_view kind, const std::string& lines) {
  const std::string rest = lines + '\n';
  return FirstLine(kind, rest) + '\n' + rest;
}

}  // namespace infini::jit::detail
