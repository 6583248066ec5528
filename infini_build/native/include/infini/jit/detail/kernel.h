// The description of a kernel, which a generated launcher source passes to the
// runtime.
#ifndef INFINI_JIT_DETAIL_KERNEL_H_
#define INFINI_JIT_DETAIL_KERNEL_H_

#include <infini/jit/detail/launcher.h>
#include <infini/jit/detail/plan.h>
#include <infini/jit/detail/shared_launcher.h>
#include <infini/jit/detail/specialize.h>
#include <infini/jit/detail/tuple.h>
#include <infini/jit/detail/value.h>

#include <atomic>
#include <cstddef>
#include <string_view>

// CMake defines INFINI_JIT_RUNTIME from a hash of the runtime. So two copies of
// the runtime have the same symbols only if the copies are equal.
namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class Backend;
class KernelState;
class Table;

enum class Role : std::uint8_t { kArgument, kConstant, kTuningKey };

struct Parameter {
  const char* name;
  Role role;
  Rule rule;
  bool late;  // True if a heuristic computes the value from a config.
  // The rule for a tuple's items. Null if this Triton does not support tuples.
  const Rule* item_rule;
};

struct EmbeddedVariant {
  const char* target;
  const char* signature;
  std::size_t offset;  // The start of the variant in KernelInfo::data.
  std::size_t size;
};

// Everything that compiling at run time needs. A NO_JIT kernel has no
// CompileInfo.
struct CompileInfo {
  std::string_view worker;  // A Python zip application.
  std::string_view job;
  // A hash of everything that affects the code, except the choice of variant.
  const char* digest;
  // Kernels with the same `environment` can share a worker.
  const char* environment;
  const char* python;
  const char* library_path;  // The toolkit's libraries, for the worker.
};

struct KernelInfo {
  const char* name;
  const Backend& (*backend)();
  // In this order: the launcher's arguments, the values that heuristics set,
  // and the values in the tuning key. A signature has an item for each
  // parameter in the first two groups.
  Span<Parameter> parameters;
  std::size_t argument_count;
  std::size_t item_count;
  std::size_t key_words;
  const char* data;
  Span<EmbeddedVariant> embedded;
  const CompileInfo* compile;
  // Null if the kernel has no heuristics and no autotuning.
  const Decorators* decorators;
};

// Returns the index of the first card fact in request.computed.
constexpr std::size_t FirstCardFact(const KernelInfo& kernel) {
  return kernel.parameters.size - kernel.argument_count;
}

// A Kernel needs no constructor and no destructor, so it can be used before and
// after main.
struct Kernel {
  KernelInfo info;
  std::atomic<const Table*> table{nullptr};
  KernelState* state = nullptr;
};

struct INFINI_JIT_HIDDEN OnCpu;
// The rest of the runtime is the same for every platform, and may be merged.
template <int kPlatform>
struct INFINI_JIT_HIDDEN OnAccelerator;

// See Launcher. The kernel is the last parameter, so that the caller does not
// have to move any argument to another register.
template <typename Device>
struct INFINI_JIT_HIDDEN WarmPath {
  static const Backend& backend();
  static const Failure* Launch(const Grid& grid, void* stream,
                               std::uint64_t* key, std::uint64_t* values,
                               void** parameters, Kernel& kernel) noexcept;
  static const Failure* Add(const Grid& grid, BatchState* batch,
                            std::uint64_t* key, std::uint64_t* values,
                            void** parameters, Kernel& kernel) noexcept;
  static const Failure* Launch(const Request& request, Kernel& kernel) noexcept;
};
INFINI_JIT_HIDDEN const Failure* LaunchSlowly(const Request& request,
                                              Kernel& kernel) noexcept;
INFINI_JIT_HIDDEN const Failure* Prepare(const Request& request,
                                         VariantInfo* info,
                                         Kernel& kernel) noexcept;
INFINI_JIT_HIDDEN const Failure* GridCallableThrew(
    const Kernel& kernel) noexcept;

// Strings are compared by address, and the caller of a SHARED target may have
// interned its strings in another runtime. This function replaces them in the
// request with this runtime's strings.
INFINI_JIT_HIDDEN const Request& WithOwnStrings(
    const Request& request, const KernelInfo& kernel) noexcept;

template <typename Name>
constexpr Exports ExportsOf() {
  return {[](const Request& request) noexcept {
            return Name::Path::Launch(
                WithOwnStrings(request, Name::kernel.info), Name::kernel);
          },
          [](const Request& request, VariantInfo* info) noexcept {
            return Prepare(WithOwnStrings(request, Name::kernel.info), info,
                           Name::kernel);
          },
          []() noexcept { return GridCallableThrew(Name::kernel); }, Intern};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

template <typename Name>
const Failure* Launcher<Name>::Launch(const Grid& grid, void* stream,
                                      std::uint64_t* key, std::uint64_t* values,
                                      void** parameters) noexcept {
  return Name::Path::Launch(grid, stream, key, values, parameters,
                            Name::kernel);
}

template <typename Name>
const Failure* Launcher<Name>::Add(const Grid& grid, BatchState* batch,
                                   std::uint64_t* key, std::uint64_t* values,
                                   void** parameters) noexcept {
  return Name::Path::Add(grid, batch, key, values, parameters, Name::kernel);
}

template <typename Name>
const Failure* Launcher<Name>::Launch(const Request& request) noexcept {
  return Name::Path::Launch(request, Name::kernel);
}

template <typename Name>
const Failure* Launcher<Name>::Prepare(const Request& request,
                                       VariantInfo* info) noexcept {
  return INFINI_JIT_RUNTIME::Prepare(request, info, Name::kernel);
}

template <typename Name>
const Failure* Launcher<Name>::GridCallableThrew() noexcept {
  return INFINI_JIT_RUNTIME::GridCallableThrew(Name::kernel);
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_KERNEL_H_
