// The interface between an operator's header and its compiled source. It uses
// only types whose layout is the same under all flags.
#ifndef INFINI_JIT_DETAIL_OPERATOR_CALL_H_
#define INFINI_JIT_DETAIL_OPERATOR_CALL_H_

#include <infini/jit/detail/batch_state.h>
#include <infini/jit/detail/launcher.h>
#include <infini/jit/status.h>
#include <infini/jit/tensor.h>
#include <infini/jit/workspace.h>

#include <cstddef>
#include <cstdint>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// An argument or a result, of an operator or of an EXTERNAL function.
union Operand {
  const Tensor* tensor;
  std::int64_t integer;
  double real;
  const char* text;
  std::int64_t* found;  // Receives a size that depends on data.

  Operand(const Tensor& value) : tensor(&value) {}
  Operand(std::int64_t value) : integer(value) {}
  Operand(double value) : real(value) {}
  Operand(const char* value) : text(value) {}
  Operand(std::int64_t* value) : found(value) {}
};

struct ExternalCall {
  void* stream;
  const Operand* operands;
  void (*fail)(ExternalCall& call, std::uint64_t code, const char* text);

  INFINI_JIT_INLINE void Return(const Status& status) {
    if (status.ok()) return;
    fail(*this, static_cast<std::uint64_t>(status.code()),
         status.message().c_str());
  }
};
using External = void (*)(ExternalCall& call);

// NOLINTNEXTLINE(performance-enum-size): a smaller type would leave padding.
enum class Goal : std::uint64_t { kRun, kPrepare, kResults };

constexpr std::size_t kUnknownBytes = SIZE_MAX;

struct OperatorCall {
  Goal goal;
  const Operand* operands;  // The arguments, and then the results.
  WorkspaceState* workspace = nullptr;
  void* stream = nullptr;
  BatchState* batch = nullptr;
  const External* externals = nullptr;
  // These are for kResults.
  ResultInfo* const* results = nullptr;
  std::size_t workspace_bytes = kUnknownBytes;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_OPERATOR_CALL_H_
