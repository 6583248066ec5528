// project/cache.py recognises these files by the same names.
#include "storage/eviction.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "storage/cache_file.h"
#include "support/posix.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

bool IsVariantName(std::string_view name) {
  constexpr std::size_t kDigits = 16;
  if (name.find_first_not_of("0123456789abcdef") != kDigits ||
      name[kDigits] != '.') {
    return false;
  }
  name.remove_prefix(kDigits + 1);
  return name == kVariantFile.kind || name == kModuleFile.kind;
}

void Evict(DIR* directory, std::uint64_t limit, std::uint64_t goal) {
  const int place = dirfd(directory);
  std::multimap<std::int64_t, std::pair<std::string, std::uint64_t>> by_age;
  std::uint64_t total = 0;
  while (const dirent* entry = readdir(directory)) {
    struct stat status{};
    if (IsVariantName(entry->d_name) &&
        fstatat(place, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode)) {
      by_age.insert({status.st_mtime, {entry->d_name, status.st_size}});
      total += status.st_size;
    }
  }
  if (total <= limit) return;
  for (const auto& dated : by_age) {
    const auto& file = dated.second;
    if (total <= goal) return;
    const char* name = file.first.c_str();
    const File opened(openat(place, name, O_RDONLY | O_CLOEXEC));
    if (!IsNewerCacheFile(kVariantFile, opened.ReadAll()) &&
        unlinkat(place, name, 0) == 0) {
      total -= file.second;
    }
  }
}

}  // namespace

INFINI_JIT_WEAK void EvictAfterWriting(const Settings& settings,
                                       std::size_t bytes) {
  // Listing a large directory is slow on a network file system. So a process
  // checks the size only at its first write, and each time that it has written
  // another `margin` bytes.
  static std::atomic<std::uint64_t> written{0};
  const std::uint64_t limit = std::uint64_t{1} * settings.cache_mebibytes << 20;
  const std::uint64_t margin = limit / 16;
  const std::uint64_t before = written.fetch_add(bytes);
  if (before != 0 && before / margin == (before + bytes) / margin) return;
  if (DIR* directory = opendir(settings.cache_directory.c_str())) {
    Evict(directory, limit, limit - margin);
    closedir(directory);
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
