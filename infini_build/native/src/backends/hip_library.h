// The HIP functions that a launcher calls directly, whichever API the
// launcher is built on. HIP's headers conflict with CUDA's headers, so the
// functions are looked up by name.
#ifndef INFINI_JIT_SRC_BACKENDS_HIP_LIBRARY_H_
#define INFINI_JIT_SRC_BACKENDS_HIP_LIBRARY_H_

#include <dlfcn.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "accelerator_api.h"

namespace INFINI_JIT_ACCELERATOR {

struct HipCard {
  std::string name;
  std::string target;
};

// A function pointer is null if the library does not have that function.
class HipLibrary {
 public:
  static constexpr int kCooperativeLaunchTooLarge = 720;

  // The program links the library, directly or through the CUDA layer, so we
  // never close the library.
  static const HipLibrary& Get() {
    static const HipLibrary kLibrary;
    return kLibrary;
  }

  // HIP's struct of properties changes between releases, and so does the name
  // of the function. So we search the struct's bytes for the architecture. It
  // is the last "gfx" in the struct, because the card's name comes first.
  HipCard Describe(int device) const {
    constexpr std::size_t kAmpleSize = 16384;
    for (const char* name :
         {"hipGetDeviceProperties_v2", "hipGetDevicePropertiesR0600",
          "hipGetDeviceProperties"}) {
      int (*ask)(void*, int) = nullptr;
      Find(name, &ask);
      std::vector<char> properties(kAmpleSize);
      if (ask == nullptr || ask(properties.data(), device) != 0) continue;
      const std::string_view bytes(properties.data(), properties.size());
      const std::size_t start = bytes.rfind("gfx");
      if (start == std::string_view::npos) continue;
      const std::size_t end =
          bytes.find_first_not_of("0123456789abcdef", start + 3);
      return {properties.data(), std::string(bytes.substr(start, end - start))};
    }
    return {};
  }

  bool CanCooperate() const {
    return describe_error != nullptr && load != nullptr &&
           get_function != nullptr && unload != nullptr &&
           launch_cooperative != nullptr;
  }

  const char* (*describe_error)(int error) = nullptr;
  int (*load)(void** module, const void* image) = nullptr;
  int (*get_function)(void** function, void* module,
                      const char* name) = nullptr;
  int (*get_range)(std::uint64_t* start, std::size_t* bytes,
                   std::uint64_t address) = nullptr;
  int (*unload)(void* module) = nullptr;
  int (*launch_cooperative)(void* function, unsigned grid_x, unsigned grid_y,
                            unsigned grid_z, unsigned block_x, unsigned block_y,
                            unsigned block_z, unsigned shared_bytes,
                            void* stream, void** parameters) = nullptr;

 private:
  HipLibrary() : handle_(dlopen(kTargetLibrary, RTLD_NOW)) {
    Find("hipGetErrorString", &describe_error);
    Find("hipModuleLoadData", &load);
    Find("hipModuleGetFunction", &get_function);
    Find("hipMemGetAddressRange", &get_range);
    Find("hipModuleUnload", &unload);
    Find("hipModuleLaunchCooperativeKernel", &launch_cooperative);
  }

  template <typename Call>
  void Find(const char* name, Call* call) const {
    *call = reinterpret_cast<Call>(dlsym(handle_, name));
  }

  void* handle_;  // If it is null, dlsym searches the loaded libraries.
};

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_HIP_LIBRARY_H_
