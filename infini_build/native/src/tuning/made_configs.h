// A pruner may return configs that are not in the kernel's list, or that have
// another pre_hook. This file reads such a config from its line of text.
#ifndef INFINI_JIT_SRC_TUNING_MADE_CONFIGS_H_
#define INFINI_JIT_SRC_TUNING_MADE_CONFIGS_H_

#include <infini/jit/detail/kernel.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class MadeConfigs {
 public:
  // protocol.py describes the line. The result lives as long as this object.
  // It is null if the config has a value that C++ does not know.
  const Config* Read(const KernelInfo& kernel, const Plan& plan,
                     std::string_view line);

 private:
  struct Made {
    Config config;
    std::string name;
    std::string suffix;
    std::vector<std::size_t> zeroed;
    std::vector<Value> values;
  };

  std::map<std::pair<const Plan*, std::string>, Made> made_;
};

std::string LineOf(const KernelInfo& kernel, const Config& config);

inline std::string_view NameIn(std::string_view line) {
  return line.substr(0, line.find('\t'));
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_TUNING_MADE_CONFIGS_H_
