// The metadata that the stand-in reads from an AMD GPU code object.
#ifndef TESTS_STAND_IN_CODE_OBJECT_H_
#define TESTS_STAND_IN_CODE_OBJECT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stand_in {

struct KernelParameter {
  std::uint64_t size;
  bool pointer;
};

struct CodeObject {
  std::string target;
  std::string name;
  std::uint64_t wave_size;
  std::uint64_t threads;
  std::uint64_t fixed_shared_bytes;
  // This list leaves out the hidden parameters that HIP fills in.
  std::vector<KernelParameter> parameters;
};

std::optional<CodeObject> ParseCodeObject(const char* image);

}  // namespace stand_in

#endif  // TESTS_STAND_IN_CODE_OBJECT_H_
