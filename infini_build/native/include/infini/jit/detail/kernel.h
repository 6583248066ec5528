// What a generated launcher source tells the runtime about its kernel.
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

// Defines `symbol` as the bytes of a file, which never become C++ text.
// `path` is a string literal, quoted for the assembler.
#define INFINI_JIT_EMBED(symbol, path)                                        \
  asm(".pushsection .rodata\n.balign 64\n.weak " #symbol "\n.hidden " #symbol \
      "\n" #symbol ":\n.incbin " path "\n.popsection");                       \
  extern "C" INFINI_JIT_HIDDEN const char symbol[]

// CMake defines INFINI_JIT_RUNTIME from a hash of the runtime. So two copies
// have the same symbols only if they are equal.
namespace infini::jit::detail::INFINI_JIT_RUNTIME {

class Backend;
class KernelState;
class Table;

// The compile worker, as a Python zip application.
INFINI_JIT_HIDDEN std::string_view WorkerArchive();

enum class Role : std::uint8_t { kArgument, kConstant, kTuningKey };

struct Parameter {
  const char* name;
  Role role;
  Rule rule;
  bool late;              // It is computed from a config.
  const Rule* item_rule;  // For a tuple's items. Null if Triton takes no tuple.
};

struct EmbeddedVariant {
  const char* target;
  const char* signature;
  std::size_t offset;  // Of its record, in KernelInfo::data.
  std::size_t size;
};

// All that compiling at run time needs. A NO_JIT kernel has none.
struct CompileInfo {
  std::string_view (*worker)();
  std::string_view job;
  const char* digest;  // Of everything that decides the code, but the variant.
  // Kernels that agree on this can share a worker.
  const char* environment;
  const char* python;
  const char* library_path;  // The toolkit's, for the worker.
};

struct KernelInfo {
  const char* name;
  const Backend& (*backend)();
  // The launcher's arguments; what heuristics set; the tuning keys. A signature
  // has an item for each of the first two kinds.
  Span<Parameter> parameters;
  std::size_t argument_count;
  std::size_t item_count;
  std::size_t key_words;
  const char* data;
  Span<EmbeddedVariant> embedded;
  const CompileInfo* compile;
  const Decorators* decorators;  // Null if it has none.
};

// Its place in request.computed.
constexpr std::size_t FirstCardFact(const KernelInfo& kernel) {
  return kernel.parameters.size - kernel.argument_count;
}

// Needs no constructor and no destructor, so it works before and after main.
struct Kernel {
  KernelInfo info;
  std::atomic<const Table*> table{nullptr};
  KernelState* state = nullptr;
};

struct INFINI_JIT_HIDDEN OnCpu;
struct INFINI_JIT_HIDDEN OnAccelerator;

// See Launcher. The kernel comes last, so that its caller moves no argument.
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

// Strings are compared by address, and a caller of a SHARED target may have got
// its addresses from another runtime. This gives the request our own.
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
          []() noexcept { return GridCallableThrew(Name::kernel); }, Intern,
          InternedText};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

namespace infini::jit::detail {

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

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_KERNEL_H_
