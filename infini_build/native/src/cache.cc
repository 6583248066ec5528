#include "cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <thread>

namespace infini::jit::detail {
namespace {

// FNV-1a. It only spreads names: two keys that collide never share a variant.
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

// Whoever may enter the directory may share its files, as far as umask allows.
constexpr mode_t kSharedFileMode = 0664;

}  // namespace

CacheEntry::CacheEntry(const KernelInfo& kernel, const Settings& settings,
                       const std::string& target, const std::string& signature)
    : kernel_(kernel),
      settings_(settings),
      key_(std::string(kernel.compile->digest) + ' ' +
           ShortHash(settings.compiler_environment) + ' ' + target + ' ' +
           signature) {
  if (!settings.cache_directory.empty()) {
    path_ = settings.cache_directory + '/' + ShortHash(key_) + ".variant";
  }
}

CacheEntry::~CacheEntry() {
  // Those who wait on it look for the entry before they compile.
  if (lock_.valid()) unlink((path_ + ".lock").c_str());
}

Status CacheEntry::CheckDirectory() const {
  struct stat status{};
  if (path_.empty() || stat(settings_.cache_directory.c_str(), &status) != 0 ||
      (status.st_mode & S_IWOTH) == 0) {
    return {};
  }
  return {
      StatusCode::kBadEnvironment,
      "everybody can write to the kernel cache " + settings_.cache_directory +
          ", and it holds code that this program runs. Run chmod o-w on it, "
          "or set INFINI_JIT_CACHE_DIR to another directory."};
}

std::optional<Variant> CacheEntry::Read() const {
  const File file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return std::nullopt;
  auto variant = ParseVariant(file.ReadAll(), kernel_.parameter_count);
  if (variant && variant->key != key_) return std::nullopt;
  return variant;
}

// A POSIX lock ends with its process, passes to no child, and works on NFS.
void CacheEntry::Lock() {
  if (path_.empty()) return;
  CreatePrivateDirectories(settings_.cache_directory);
  File file(open((path_ + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                 kSharedFileMode));
  if (!file.valid()) return;
  const auto deadline =
      std::chrono::steady_clock::now() + settings_.compile_timeout;
  struct flock whole{};
  whole.l_type = F_WRLCK;
  while (fcntl(file.get(), F_SETLK, &whole) != 0) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) break;
    if (std::chrono::steady_clock::now() > deadline) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  lock_ = std::move(file);
}

std::string CacheEntry::Write(std::string_view record) const {
  if (path_.empty()) return "neither HOME nor INFINI_JIT_CACHE_DIR is set";
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string temporary = path_ + '.' + std::to_string(getpid()) + '-' +
                                std::to_string(now) + ".tmp";
  const int file =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
           kSharedFileMode);
  int error = file < 0 ? errno : 0;
  while (error == 0 && !record.empty()) {
    const ssize_t written = write(file, record.data(), record.size());
    if (written >= 0) {
      record.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (file >= 0 && close(file) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), path_.c_str()) != 0)
    error = errno;
  if (error == 0) return "";
  unlink(temporary.c_str());
  return settings_.cache_directory + ": " + ErrorText(error);
}

}  // namespace infini::jit::detail
