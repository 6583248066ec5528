// One variant's, or one tuning result's, place in the disk cache.
#ifndef INFINI_JIT_SRC_CACHE_H_
#define INFINI_JIT_SRC_CACHE_H_

#include <infini/jit/status.h>

#include <string>
#include <string_view>

#include "posix.h"
#include "settings.h"

namespace infini::jit::detail {

class CacheEntry {
 public:
  // `kind` is its record's. `digest` is the kernel's, and `name` the rest of
  // its key.
  CacheEntry(const Settings& settings, const char* kind, const char* digest,
             const std::string& name);
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry();

  // Stored in the record, and compared in full when it is read back.
  const std::string& key() const { return key_; }

  // The cache holds code that we run, so one that anybody can write is refused.
  Status CheckDirectory() const;

  // Empty if it is missing. It may be damaged, or have another key.
  std::string Read() const;

  // Waits while another process makes this entry, but no longer than a
  // compile may take. The lock only saves work, so failing to get it is fine.
  void Lock();

  // Entries that were used longest ago are evicted first.
  void NoteUse() const;

  // Warns, once in a process, if the record cannot be stored.
  void Write(const char* kernel, std::string_view record) const;

 private:
  // Gives the reason, if it fails.
  std::string Store(std::string_view record) const;

  const Settings& settings_;
  const char* kind_;
  std::string key_;
  std::string path_;  // Empty if there is no cache.
  File lock_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_CACHE_H_
