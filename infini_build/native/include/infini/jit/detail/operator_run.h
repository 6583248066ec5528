// The steps of an operator's generated source. A step throws if it fails.
#ifndef INFINI_JIT_DETAIL_OPERATOR_RUN_H_
#define INFINI_JIT_DETAIL_OPERATOR_RUN_H_

#include <infini/jit/detail/call.h>
#include <infini/jit/detail/kernel.h>
#include <infini/jit/detail/operator_call.h>
#include <infini/jit/detail/operator_numbers.h>
#include <infini/jit/detail/shared_launcher.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <tuple>
#include <utility>

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {

using Ints = std::initializer_list<Int>;

inline Shape ShapeOf(Ints sizes) {
  Shape shape;
  for (const Int size : sizes) shape.Add(size.value);
  return shape;
}

// For the values in an error's message.
inline std::string Text(Int number) { return std::to_string(number.value); }
inline std::string Text(double number) { return std::to_string(number); }
inline std::string Text(bool truth) { return truth ? "True" : "False"; }
inline std::string Text(int number) { return std::to_string(number); }
inline std::string Text(std::int64_t number) { return std::to_string(number); }

template <typename Fields, std::size_t... kPlaces, typename... Values>
void AssignAll(Fields fields, std::index_sequence<kPlaces...> /*places*/,
               const Values&... values) {
  (Assign(std::get<kPlaces>(fields), values), ...);
}

// The start of an argument, a result or a temporary tensor.
struct Memory {
  // `offset` and `count` are in elements. The elements have no gaps.
  Pointer Dense(DType dtype, Int offset, Int count) const {
    const int size = SizeOf(dtype);
    return {rt::support::BitCast<void*>(address + (offset * size).value), dtype,
            (count * size).value};
  }
  // `span` is the distance from the first element to the end of the last.
  Pointer Strided(DType dtype, Int offset, Int span) const {
    const Pointer all = Dense(dtype, offset, span);
    return Pointer::Strided(all.address(), dtype, all.bytes());
  }

  std::uintptr_t address = 0;
  std::size_t slot = 0;
};

// A reference to a grid callable. Launches that have the same types of
// arguments can then share their code.
template <typename Meta>
class GridOf {
 public:
  template <typename Callable>
  GridOf(const Callable& callable)
      : callable_(&callable), call_([](const void* self, const Meta& meta) {
          return (*static_cast<const Callable*>(self))(meta);
        }) {}

  Grid operator()(const Meta& meta) const { return call_(callable_, meta); }

 private:
  const void* callable_;
  Grid (*call_)(const void* self, const Meta& meta);
};

// A range of the workspace, for one temporary tensor.
struct Slot {
  std::size_t begin;
  std::size_t end;
  Slot* next;  // The live slots are linked in the order of their addresses.
};

class Run;

struct OperatorInfo {
  const char* name;
  const Backend& (*backend)();
  void (*body)(Run& run);
  Span<const char*> names;  // Of the operands. It is null for a number.
  std::size_t arguments;
};

// `slots` has room for each temporary tensor.
INFINI_JIT_HIDDEN const Failure* Execute(const OperatorInfo& info,
                                         OperatorCall& call,
                                         Slot* slots) noexcept;

// One pass over an operator's body. The first pass launches nothing. It only
// checks the call and measures the workspace, up to the first read of data.
class INFINI_JIT_HIDDEN Run {
 public:
  enum Pass : std::uint8_t { kMeasure, kPrepare, kLaunch };

  Run(const OperatorInfo& info, OperatorCall& call, Slot* slots, Pass pass)
      : info_(info), call_(call), slots_(slots), pass_(pass) {}

  Pass pass() const { return pass_; }
  bool describes() const { return call_.goal == Goal::kResults; }
  Queue queue() const {
    Queue queue(call_.stream);
    queue.batch = call_.batch;
    return queue;
  }
  // The most bytes of the workspace that were in use.
  std::size_t peak() const { return peak_; }
  bool has_read() const { return has_read_; }
  bool has_results() const { return has_results_; }

  const Operand& operand(std::size_t index) const {
    return call_.operands[index];
  }
  const Tensor& tensor(std::size_t index) const {
    return *operand(index).tensor;
  }

  // Checks all of an argument except its sizes. `declared` is its text in
  // ARGUMENTS.
  Memory Argument(std::size_t index, std::initializer_list<DType> dtypes,
                  std::size_t rank, bool strided, const char* declared) const;
  void Expect(std::size_t index, Ints shape, const char* declared) const;
  // Describes or checks a result. kNoDType means None.
  void Result(std::size_t index, DType dtype, Ints shape);
  void HaveResults() { has_results_ = true; }

  Memory Allocate(std::size_t slot, Int bytes);
  // Returns the caller's tensor. If the operator cannot write straight into
  // that tensor, it returns a temporary, and the result is staged.
  Memory AllocateResult(std::size_t index, std::size_t slot, Int bytes);
  bool IsStaged(std::size_t index) const {
    return ((staged_ >> (index - info_.arguments)) & 1) != 0;
  }
  // The caller's tensor for a result.
  Memory Destination(std::size_t index) const;
  void Free(const Memory& memory);

  // The body must return if this is false, because there is no data yet.
  bool MayRead(const char* place);
  std::int64_t ReadInteger(const Pointer& element) const;
  double ReadFloat(const Pointer& element) const;
  void CallExternal(std::size_t number, const char* name,
                    std::initializer_list<Operand> operands) const;

  static void CheckFound(Int size, const char* name);

  // Returns the position of the device's architecture in `known`. With
  // NO_JIT, that may be an older architecture whose code the device can run.
  std::size_t Architecture(std::initializer_list<const char*> known,
                           bool no_jit) const;
  static void RequireUnset(const char* variable, const char* place);
  // Each {} in the message stands for one of the values.
  [[noreturn]] static void Raise(StatusCode code, const char* message,
                                 std::initializer_list<std::string> values);

  static void Check(const Status& status) {
    if (!status.ok()) Fail(status);
  }

 private:
  [[noreturn]] static void Fail(const Status& status);
  bool IsUsable(std::size_t index, std::int64_t bytes) const;

  const OperatorInfo& info_;
  OperatorCall& call_;
  Slot* slots_;
  Slot* first_ = nullptr;
  std::size_t peak_ = 0;
  std::uint64_t staged_ = 0;
  Pass pass_;
  bool has_read_ = false;
  bool has_results_ = false;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators

#endif  // INFINI_JIT_DETAIL_OPERATOR_RUN_H_
