#include "storage/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include "support/log.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// FNV-1a. The hash only chooses a file name. If two cache keys collide, they
// still never share a variant, because the file stores the full cache key.
std::string ShortHash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : text) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  }
  char digits[17];
  std::snprintf(digits, sizeof(digits), "%016" PRIx64, hash);
  return digits;
}

void CreatePrivateDirectories(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0700);
  }
}

// Users who may enter the directory may share its files, if the umask allows
// it.
constexpr mode_t kSharedFileMode = 0664;

}  // namespace

INFINI_JIT_WEAK CacheEntry::CacheEntry(const Settings& settings,
                                       FileFormat format, const char* digest,
                                       const std::string& name)
    : settings_(settings),
      format_(format),
      key_(std::string(digest) + ' ' +
           ShortHash(settings.compiler_environment) + ' ' + name) {
  if (!settings.cache_directory.empty()) {
    path_ =
        settings.cache_directory + '/' + ShortHash(key_) + '.' + format.kind;
  }
}

INFINI_JIT_WEAK CacheEntry::~CacheEntry() {
  // Removing the lock file is safe, because a process that waits for the lock
  // looks for the entry before it compiles.
  if (lock_.valid()) unlink((path_ + ".lock").c_str());
}

INFINI_JIT_WEAK Status CacheEntry::CheckDirectory() const {
  struct stat status{};
  if (path_.empty() || stat(settings_.cache_directory.c_str(), &status) != 0 ||
      (status.st_mode & S_IWOTH) == 0) {
    return {};
  }
  return {StatusCode::kBadEnvironment,
          "everybody can write to the kernel cache " +
              settings_.cache_directory +
              ". That is unsafe, because this program runs code from the "
              "cache. Run chmod o-w on the directory, or set "
              "INFINI_JIT_CACHE_DIR to another directory."};
}

INFINI_JIT_WEAK std::string CacheEntry::Read(int* error) const {
  const File file = File::Open(path_, O_RDONLY);
  if (error != nullptr) *error = file.valid() ? 0 : errno;
  return file.ReadAll();
}

INFINI_JIT_WEAK void CacheEntry::NoteUse() const {
  utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
}

INFINI_JIT_WEAK void CacheEntry::Lock() {
  if (path_.empty()) return;
  CreatePrivateDirectories(settings_.cache_directory);
  File file = File::Open(path_ + ".lock", O_RDWR | O_CREAT, kSharedFileMode);
  if (file.valid() && file.Lock(settings_.compile_timeout)) {
    lock_ = std::move(file);
  }
}

INFINI_JIT_WEAK void CacheEntry::Write(const char* kernel,
                                       std::string_view text) const {
  static std::atomic<bool> warned{false};
  if (const auto why = Store(text); !why.empty() && !warned.exchange(true)) {
    Say(kernel, "warning: compiled kernels are not being cached (" + why +
                    "). Set INFINI_JIT_CACHE_DIR to a writable directory.");
  }
}

INFINI_JIT_WEAK std::string CacheEntry::Holding(const char* kernel,
                                                std::string_view text) const {
  if (!CheckDirectory().ok()) return "";
  const bool unchanged = Read() == text;
  if (!unchanged) {
    CreatePrivateDirectories(settings_.cache_directory);
    Write(kernel, text);
  }
  NoteUse();
  return unchanged || Read() == text ? path_ : "";
}

INFINI_JIT_WEAK std::string CacheEntry::Store(std::string_view text) const {
  if (path_.empty()) return "neither HOME nor INFINI_JIT_CACHE_DIR is set";
  if (IsNewerCacheFile(format_, Read())) {
    return "a newer infini-build wrote " + path_ +
           ", in a format version later than " +
           std::to_string(format_.version);
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string temporary = path_ + '.' + std::to_string(getpid()) + '-' +
                                std::to_string(now) + ".tmp";
  File file =
      File::Open(temporary, O_WRONLY | O_CREAT | O_EXCL, kSharedFileMode);
  int error = file.valid() ? file.WriteAll(text) : errno;
  if (error == 0) error = file.Close();
  if (error == 0 && rename(temporary.c_str(), path_.c_str()) != 0) {
    error = errno;
  }
  if (error == 0) {
    EvictAfterWriting(settings_, text.size());
    return "";
  }
  unlink(temporary.c_str());
  return settings_.cache_directory + ": " + ErrorText(error);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
