// All that a kernel gathers while the program runs.
#ifndef INFINI_JIT_SRC_KERNEL_STATE_H_
#define INFINI_JIT_SRC_KERNEL_STATE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "backend.h"
#include "choice.h"
#include "locks.h"
#include "table.h"

namespace infini::jit::detail {

class KernelState {
 public:
  // The config for one tuning key on one card model.
  struct Tuning {
    Mutex mutex;
    const Config* winner = nullptr;
  };

  explicit KernelState(Kernel& kernel) : kernel_(kernel) {}

  static KernelState& Of(Kernel& kernel);

  // Unloads every kernel of this copy of the runtime.
  static void ReleaseAll();

  static constexpr std::size_t kMostVariants = 65536;

  // Null once there are kMostVariants others.
  Choice* ChoiceFor(const std::string& target, const std::string& signature);
  Tuning& TuningFor(const std::string& name);

  // Loads the chosen variant into a context, once.
  Status Load(const Choice& choice, std::uint64_t context,
              const std::string& target, const Settings& settings,
              Loaded* loaded);

  const Entry* Find(std::uint64_t context, const std::uint64_t* key,
                    std::size_t words) const;

  // Gives the entry that is in the table, which another thread's may be.
  const Entry& Publish(const Entry& entry);

 private:
  struct Module {
    Mutex mutex;
    Loaded loaded;
    bool ready = false;
  };

  // Warns once if one of the call's constants keeps the compiler busy.
  void NoteCompiled(const std::string& signature);

  Kernel& kernel_;
  KernelState* next_ = nullptr;

  // These change only under a BriefLock.
  std::map<std::pair<std::string, std::string>, Choice> choices_;
  std::map<std::string, Tuning> tunings_;
  // By context, target and signature: many keys can share a weaker variant.
  std::map<std::tuple<std::uint64_t, std::string, std::string>, Module>
      modules_;
  std::map<std::size_t, std::set<std::string>> compiled_constants_;
  bool warned_ = false;
  std::list<Entry> entries_;
  std::list<Table> tables_;
};

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_KERNEL_STATE_H_
