// All that a kernel gathers while the program runs.
#ifndef INFINI_JIT_SRC_KERNEL_STATE_H_
#define INFINI_JIT_SRC_KERNEL_STATE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>

#include "backend.h"
#include "choice.h"
#include "table.h"

namespace infini::jit::detail {

class KernelState {
 public:
  static KernelState& Of(Kernel& kernel);

  // Unloads every kernel of this copy of the runtime.
  static void ReleaseAll();

  // The slow path: chooses, loads and publishes the entry for a key.
  Status Resolve(const std::uint64_t* key, const Entry** entry);

 private:
  explicit KernelState(Kernel& kernel) : kernel_(kernel) {}

  const Entry* Find(std::uint64_t context, const std::uint64_t* key) const;
  const Entry& Publish(Entry entry);

  Kernel& kernel_;
  KernelState* next_ = nullptr;

  std::mutex mutex_;  // Guards what follows. Never held during a compile.
  std::map<std::pair<std::string, std::string>, Choice> choices_;
  // By context, target and signature: many keys can share a weaker variant.
  std::map<std::tuple<std::uint64_t, std::string, std::string>, Loaded>
      modules_;
  std::list<Entry> entries_;
  std::list<Table> tables_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_KERNEL_STATE_H_
