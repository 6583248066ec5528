// The file in the kernel cache for one variant or one tuning result.
#ifndef INFINI_JIT_SRC_STORAGE_CACHE_H_
#define INFINI_JIT_SRC_STORAGE_CACHE_H_

#include <infini/jit/status.h>
#include <sys/stat.h>

#include <map>
#include <string>
#include <string_view>

#include "storage/cache_file.h"
#include "support/posix.h"
#include "support/settings.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// Returns the status of each regular file in the cache that is named like an
// entry of one of these kinds, by its path.
std::map<std::string, struct stat> ListCache(
    const Settings& settings, std::initializer_list<FileFormat> formats);

// Removes the variants that were used longest ago. Most calls do nothing.
void EvictAfterWriting(const Settings& settings, std::size_t bytes);

class CacheEntry {
 public:
  // `digest` is the kernel's digest, and `name` is the rest of the cache key.
  CacheEntry(const Settings& settings, FileFormat format, const char* digest,
             const std::string& name);
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry();

  // The cache key. It is stored in the file, and is compared in full when the
  // file is read.
  const std::string& key() const { return key_; }

  // Rejects a cache directory that everybody can write to, because we run the
  // code in the cache.
  Status CheckDirectory() const;

  // Returns an empty string if the file is missing. The text may be damaged, or
  // may have another cache key. `error` receives an errno value.
  std::string Read(int* error = nullptr) const;

  // Waits while another process makes this entry, but no longer than the
  // compile timeout. The lock only avoids repeated work, so a failure to get
  // the lock is harmless.
  void Lock();

  // Entries that were used longest ago are evicted first.
  void NoteUse() const;

  // If the file cannot be stored, prints a warning, but only once in a process.
  void Write(const char* kernel, std::string_view text) const;

  // Returns the path of a file that contains exactly `text`. Returns an empty
  // string if that file cannot be written.
  std::string Holding(const char* kernel, std::string_view text) const;

 private:
  // Returns the reason for a failure, or an empty string on success.
  std::string Store(std::string_view text) const;

  const Settings& settings_;
  FileFormat format_;
  std::string key_;
  std::string path_;  // Empty if there is no cache.
  File lock_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_STORAGE_CACHE_H_
