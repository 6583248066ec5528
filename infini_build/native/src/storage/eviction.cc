// project/cache.py recognises these files by the same names.
#include <dirent.h>

#include <atomic>
#include <cstdint>

#include "storage/cache.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

INFINI_JIT_WEAK std::map<std::string, struct stat> ListCache(
    const Settings& settings, std::initializer_list<FileFormat> formats) {
  constexpr std::size_t kDigits = 16;
  std::map<std::string, struct stat> files;
  DIR* directory = opendir(settings.cache_directory.c_str());
  if (directory == nullptr) return files;
  while (const dirent* entry = readdir(directory)) {
    const std::string name = entry->d_name;
    const std::string path = settings.cache_directory + '/' + name;
    struct stat status{};
    for (const FileFormat& format : formats) {
      if (name.find_first_not_of("0123456789abcdef") == kDigits &&
          name.substr(kDigits) == std::string(".") + format.kind &&
          lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
        files[path] = status;
      }
    }
  }
  closedir(directory);
  return files;
}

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

  const auto files = ListCache(settings, {kVariantFile, kModuleFile});
  std::multimap<std::int64_t, std::string> by_age;
  std::uint64_t total = 0;
  for (const auto& [path, status] : files) {
    by_age.emplace(status.st_mtime, path);
    total += status.st_size;
  }
  if (total <= limit) return;
  for (const auto& dated : by_age) {
    const std::string& path = dated.second;
    if (total <= limit - margin) return;
    if (!IsNewerCacheFile(kVariantFile, File::Open(path, O_RDONLY).ReadAll()) &&
        unlink(path.c_str()) == 0) {
      total -= files.at(path).st_size;
    }
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
