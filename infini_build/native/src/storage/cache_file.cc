#include "storage/cache_file.h"

#include <infini/jit/detail/attributes.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "support/text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// Processes eight bytes in each step, because a first launch waits for this
// checksum.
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
    const auto at = [word](std::size_t i) {
      return kTables[7 - i][(word >> (8 * i)) & 0xFF];
    };
    crc = at(0) ^ at(1) ^ at(2) ^ at(3) ^ at(4) ^ at(5) ^ at(6) ^ at(7);
  }
  for (const char byte : data) {
    const auto index = (crc ^ static_cast<unsigned char>(byte)) & 0xFF;
    crc = kTables[0][index] ^ (crc >> 8);
  }
  return ~crc;
}

std::string FirstWord(FileFormat format) {
  return "infini-jit-" + std::string(format.kind);
}

std::string FirstLine(FileFormat format, std::string_view rest) {
  return FirstWord(format) + ' ' + std::to_string(format.version) + ' ' +
         std::to_string(Crc32(rest));
}

}  // namespace

INFINI_JIT_WEAK std::optional<CacheFile> ParseCacheFile(FileFormat format,
                                                        std::string_view text) {
  const std::string_view first_line = TakeUntil(text, '\n');
  if (first_line != FirstLine(format, text)) return std::nullopt;
  CacheFile file;
  for (auto line = TakeUntil(text, '\n'); !line.empty();
       line = TakeUntil(text, '\n')) {
    const std::string_view name = TakeUntil(line, ' ');
    file.fields[name] = line;
  }
  file.payload = text;
  return file;
}

INFINI_JIT_WEAK bool IsNewerCacheFile(FileFormat format,
                                      std::string_view text) {
  if (TakeUntil(text, ' ') != FirstWord(format)) return false;
  const auto version = ParseNumber<std::uint64_t>(TakeUntil(text, ' '));
  return version && *version > static_cast<std::uint64_t>(format.version);
}

INFINI_JIT_WEAK std::string FormatCacheFile(FileFormat format,
                                            const std::string& lines) {
  const std::string rest = lines + '\n';
  return FirstLine(format, rest) + '\n' + rest;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
