// One variant's place in the disk cache.
#ifndef INFINI_JIT_SRC_CACHE_H_
#define INFINI_JIT_SRC_CACHE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <optional>
#include <string>
#include <string_view>

#include "posix.h"
#include "settings.h"
#include "variant.h"

namespace infini::jit::detail {

class CacheEntry {
 public:
  CacheEntry(const KernelInfo& kernel, const Settings& settings,
             const std::string& target, const std::string& signature);
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry();

  // Stored in the record, and compared in full when it is read back.
  const std::string& key() const { return key_; }

  // The cache holds code that we run, so one that anybody can write is refused.
  Status CheckDirectory() const;

  // Nothing, if the entry is missing, damaged or another variant's.
  std::optional<Variant> Read() const;

  // Waits while another process compiles this variant, but no longer than a
  // compile may take. The lock only saves work, so failing to get it is fine.
  void Lock();

  // Gives the reason, if the record could not be stored.
  std::string Write(std::string_view record) const;

 private:
  const KernelInfo& kernel_;
  const Settings& settings_;
  std::string key_;
  std::string path_;  // Empty if there is no cache.
  File lock_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_CACHE_H_
