// One variant's, or one tuning result's, place in the disk cache.
#ifndef INFINI_JIT_SRC_STORAGE_CACHE_H_
#define INFINI_JIT_SRC_STORAGE_CACHE_H_

#include <infini/jit/status.h>

#include <string>
#include <string_view>

#include "storage/cache_file.h"
#include "support/posix.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class CacheEntry {
 public:
  // `digest` is the kernel's, and `name` is the rest of the entry's key.
  CacheEntry(const Settings& settings, FileFormat format, const char* digest,
             const std::string& name);
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry();

  // Stored in the file, and compared in full when it is read back.
  const std::string& key() const { return key_; }

  // The cache holds code that we run, so one that anybody can write is refused.
  Status CheckDirectory() const;

  // Empty if it is missing. It may be damaged, or have another key. `error`
  // gets an errno value.
  std::string Read(int* error = nullptr) const;

  // Waits while another process makes this entry, but no longer than a
  // compile may take. The lock only saves work, so failing to get it is fine.
  void Lock();

  // Entries that were used longest ago are evicted first.
  void NoteUse() const;

  // Warns, once in a process, if the file cannot be stored.
  void Write(const char* kernel, std::string_view text) const;

  // Gives the path of a file with exactly this text; or nothing, if it cannot.
  std::string Holding(const char* kernel, std::string_view text) const;

 private:
  // Gives the reason, if it fails.
  std::string Store(std::string_view text) const;

  const Settings& settings_;
  FileFormat format_;
  std::string key_;
  std::string path_;  // Empty if there is no cache.
  File lock_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_STORAGE_CACHE_H_
