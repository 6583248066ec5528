#include <infini/jit/detail/operator_run.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>

#include "operators/operands.h"
#include "operators/workspace.h"
#include "support/failure.h"
#include "variants/signature.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {

struct Stopped {
  Status status;
};

INFINI_JIT_WEAK void Stop(StatusCode code, const std::string& message) {
  throw Stopped{{code, message}};  // NOLINT(bugprone-std-exception-baseclass)
}

INFINI_JIT_WEAK void Overflow() {
  Stop(StatusCode::kInvalidArgument,
       "a number that is computed from the arguments is not finite, or needs "
       "more than 64 bits. Check the sizes and the scalar arguments.");
}

INFINI_JIT_WEAK void Run::Fail(const Status& status) {
  Stop(status.code(), status.message());
}

INFINI_JIT_WEAK void Run::Raise(StatusCode code, const char* message,
                                std::initializer_list<std::string> values) {
  std::string text = message;
  std::size_t place = 0;
  for (const std::string& value : values) {
    place = text.find("{}", place);
    text.replace(place, 2, value);
  }
  Stop(code, text);
}

INFINI_JIT_WEAK Memory Run::Argument(std::size_t index,
                                     std::initializer_list<DType> dtypes,
                                     std::size_t rank, bool strided,
                                     const char* declared) const {
  const Tensor& given = tensor(index);
  if (std::count(dtypes.begin(), dtypes.end(), given.dtype()) == 0 ||
      given.shape().rank() != rank) {
    Reject(info_.names[index],
           "is " + TextOf(given) + ", but must be " + declared + '.');
  }
  if (!strided && !IsContiguous(given)) {
    Reject(info_.names[index],
           "is not contiguous. Pass a contiguous tensor, or add `strided` to "
           "its entry in ARGUMENTS.");
  }
  return {Unwrap(given).bits};
}

INFINI_JIT_WEAK void Run::Expect(std::size_t index, Ints shape,
                                 const char* declared) const {
  const Tensor& given = tensor(index);
  if (HasShape(given, shape)) return;
  Reject(info_.names[index], "is " + TextOf(given) + ", but must be " +
                                 declared + ", which here is " +
                                 TextOf(given.dtype(), ShapeOf(shape)) + '.');
}

INFINI_JIT_WEAK void Run::Result(std::size_t index, DType dtype, Ints shape) {
  if (call_.goal == Goal::kResults) {
    if (dtype == kNoDType) return;
    Int bytes = SizeOf(dtype);
    for (const Int size : shape) bytes = bytes * size;
    *call_.results[index - info_.arguments] = {
        ShapeOf(shape), static_cast<std::size_t>(bytes.value), dtype, false};
  } else if (tensor(index).dtype() != dtype ||
             !HasShape(tensor(index), shape)) {
    Reject(info_.names[index], "is " + TextOf(tensor(index)) +
                                   ", but this result is " +
                                   TextOf(dtype, ShapeOf(shape)) + '.');
  }
}

INFINI_JIT_WEAK Memory Run::Allocate(std::size_t slot, Int bytes) {
  // A range is never empty, so that each temporary has a valid address.
  const std::size_t size =
      (FloorDiv(Max(bytes, 1) + (kAlignment - 1), kAlignment) * kAlignment)
          .value;
  std::size_t begin = 0;
  Slot** link = &first_;
  for (; *link && (*link)->begin - begin < size; link = &(*link)->next) {
    begin = (*link)->end;
  }
  const std::size_t end = (Int(begin) + Int(size)).value;
  *link = &(slots_[slot] = {begin, end, *link});
  peak_ = std::max(peak_, end);
  if (pass_ == kMeasure) return {0, slot};
  WorkspaceState& state = *call_.workspace;
  const char* memory = end <= state.bytes
                           ? state.memory + begin
                           : Borrow(state, info_.backend(), size, end);
  return {reinterpret_cast<std::uintptr_t>(memory), slot};
}

// Python's result is new, aligned memory. So it has no argument's elements.
INFINI_JIT_WEAK bool Run::IsUsable(std::size_t index,
                                   std::int64_t bytes) const {
  const Tensor& given = tensor(index);
  if (SpanOf(given) != bytes || Unwrap(given).bits % 16 != 0) return false;
  for (std::size_t i = 0; i < info_.arguments; ++i) {
    if (info_.names[i] != nullptr && Overlap(given, tensor(i))) return false;
  }
  return true;
}

INFINI_JIT_WEAK Memory Run::AllocateResult(std::size_t index, std::size_t slot,
                                           Int bytes) {
  if (call_.goal == Goal::kResults || IsUsable(index, bytes.value)) {
    return Destination(index);
  }
  staged_ |= std::uint64_t{1} << (index - info_.arguments);
  return Allocate(slot, bytes);
}

INFINI_JIT_WEAK Memory Run::Destination(std::size_t index) const {
  return {call_.goal == Goal::kResults ? 0 : Unwrap(tensor(index)).bits};
}

INFINI_JIT_WEAK void Run::Free(const Memory& memory) {
  Slot** link = &first_;
  while (*link != slots_ + memory.slot) link = &(*link)->next;
  *link = (*link)->next;
}

INFINI_JIT_WEAK bool Run::MayRead(const char* place) {
  has_read_ = true;
  if (call_.goal == Goal::kRun &&
      (call_.batch != nullptr || info_.backend().Capturing(call_.stream))) {
    Stop(StatusCode::kUnsupported,
         place + std::string(" waits for data from the device, which is not "
                             "possible in a batch or a capture. Call this "
                             "operator on a stream."));
  }
  return pass_ == kLaunch;
}

INFINI_JIT_WEAK std::int64_t Run::ReadInteger(const Pointer& element) const {
  std::uint64_t bits = 0;
  Check(info_.backend().Read(&bits, element.address(), element.bytes(),
                             call_.stream));
  const int unused = 64 - (8 * SizeOf(element.dtype()));
  if (element.dtype() <= DType::kInt64) {
    return static_cast<std::int64_t>(bits << unused) >> unused;
  }
  if (element.dtype() == DType::kUInt64 && bits > INT64_MAX) Overflow();
  return static_cast<std::int64_t>(bits);
}

// The element is an fp32 or an fp64.
INFINI_JIT_WEAK double Run::ReadFloat(const Pointer& element) const {
  using rt::support::BitCast;
  const std::int64_t bits = ReadInteger(element);
  return element.dtype() == DType::kFloat64
             ? BitCast<double>(bits)
             : BitCast<float>(static_cast<std::uint32_t>(bits));
}

INFINI_JIT_WEAK void Run::CallExternal(
    std::size_t number, const char* name,
    std::initializer_list<Operand> operands) const {
  if (call_.batch != nullptr) {
    Stop(StatusCode::kUnsupported,
         name + std::string(" is EXTERNAL, so it cannot wait in a batch. Call "
                            "this operator on a stream, or in a capture."));
  }
  if (pass_ != kLaunch) return;
  struct Outcome : ExternalCall {
    Status status;
  };
  const auto fail = [](ExternalCall& call, std::uint64_t code,
                       const char* text) {
    static_cast<Outcome&>(call).status = {static_cast<StatusCode>(code), text};
  };
  Outcome outcome{{call_.stream, operands.begin(), fail}, {}};
  try {
    call_.externals[number](outcome);
  } catch (const std::exception& error) {
    outcome.status = {StatusCode::kDeviceError, error.what()};
  }
  if (outcome.status.ok()) return;
  Stop(outcome.status.code(), name + (": " + outcome.status.message()));
}

INFINI_JIT_WEAK void Run::CheckFound(Int size, const char* name) {
  if (size > -1) return;
  Stop(StatusCode::kInvalidArgument,
       name + std::string(" returned a negative size."));
}

INFINI_JIT_WEAK std::size_t Run::Architecture(
    std::initializer_list<const char*> known, bool no_jit) const {
  // Asking the driver is slow, so each thread keeps its last answer.
  thread_local std::uint64_t last_context = UINT64_MAX;
  thread_local char target[32] = {};
  std::uint64_t context = 0;
  Check(info_.backend().CurrentOrBindContext(&context));
  if (context != last_context) {
    std::string text;
    Check(info_.backend().Target(&text));
    target[text.copy(target, sizeof(target) - 1)] = '\0';
    last_context = context;
  }
  const char* const* nearest = nullptr;
  for (const char* const& each : known) {
    const bool fits =
        no_jit ? CanRun(target, each) : std::strcmp(each, target) == 0;
    if (fits && (!nearest || std::strcmp(each, *nearest) > 0)) nearest = &each;
  }
  if (nearest != nullptr) return nearest - known.begin();
  Stop(StatusCode::kNoVariant,
       "the Python code asks about the card, and the build did not name " +
           std::string(target) +
           ". Add it to INFINI_ARCHITECTURES, and build again.");
}

INFINI_JIT_WEAK void Run::RequireUnset(const char* variable,
                                       const char* place) {
  if (std::getenv(variable) == nullptr) return;
  Stop(StatusCode::kBadEnvironment,
       place + (" reads " + std::string(variable)) +
           ", which is set now, but was not set in the build. Unset it, or "
           "give its value in ENVIRONMENT.");
}

namespace {

void CheckOperands(const OperatorInfo& info, const OperatorCall& call) {
  const bool describes = call.goal == Goal::kResults;
  const Backend* backend = describes ? nullptr : &info.backend();
  for (std::size_t i = 0; i < (describes ? info.arguments : info.names.size);
       ++i) {
    if (info.names[i] == nullptr) continue;
    const Tensor& tensor = *call.operands[i].tensor;
    Validate(info.names[i], tensor, backend);
    if (i >= info.arguments && !IsContiguous(tensor)) {
      Reject(info.names[i], "is a result, so it must be contiguous.");
    }
    for (std::size_t other = info.arguments; other < i; ++other) {
      if (!Overlap(tensor, *call.operands[other].tensor)) continue;
      Reject(info.names[i], "overlaps '" + std::string(info.names[other]) +
                                "'. Give each result its own memory.");
    }
  }
}

void Bind(WorkspaceState& state, const Backend& backend) {
  std::uint64_t context = 0;
  Run::Check(backend.CurrentOrBindContext(&context));
  const std::uint64_t is_host = backend.IsHost() ? 1 : 0;
  if (state.blocks != nullptr &&
      (state.context != context || state.is_host != is_host)) {
    Stop(StatusCode::kInvalidArgument,
         "the workspace has memory of another device. Use one workspace for "
         "each device and stream.");
  }
  if (reinterpret_cast<std::uintptr_t>(state.memory) % 16 != 0) {
    Stop(StatusCode::kInvalidArgument,
         "the workspace's buffer must start at a multiple of 16 bytes.");
  }
  state.context = context;
  state.is_host = is_host;
}

void Describe(const OperatorInfo& info, OperatorCall& call, Slot* slots) {
  Run run(info, call, slots, Run::kMeasure);
  info.body(run);
  if (!run.has_results()) {
    Stop(
        StatusCode::kUnsupported,
        "the results depend on data that the function reads from the device. "
        "A call with wrong results fails with an error that has their shapes.");
  }
  if (!run.has_read()) call.workspace_bytes = run.peak();
}

void Perform(const OperatorInfo& info, OperatorCall& call, Slot* slots) {
  const Backend& backend = info.backend();
  WorkspaceState& state = *call.workspace;
  Run measure(info, call, slots, Run::kMeasure);
  info.body(measure);
  Bind(state, backend);
  const bool runs = call.goal == Goal::kRun;
  // Pinned memory that is large enough needs no answer from the driver.
  const bool asks = measure.peak() > (state.is_pinned != 0 ? state.bytes : 0);
  const bool captured =
      runs && asks && call.batch == nullptr && backend.Capturing(call.stream);
  Grow(state, backend, measure.peak(), captured);
  if (captured || call.batch != nullptr) state.is_pinned = 1;
  Run run(info, call, slots, runs ? Run::kLaunch : Run::kPrepare);
  info.body(run);
  // Some sizes were known only after a read.
  Grow(state, backend, run.peak(), false);
}

}  // namespace

INFINI_JIT_WEAK const Failure* Execute(const OperatorInfo& info,
                                       OperatorCall& call,
                                       Slot* slots) noexcept {
  WorkspaceState* state = call.workspace;
  if (state && __atomic_exchange_n(&state->is_busy, 1, __ATOMIC_ACQUIRE) != 0) {
    return Named(info.name, [] {
      return Status(StatusCode::kInvalidArgument,
                    "another call is using this workspace. Give each thread, "
                    "and each EXTERNAL function, its own workspace.");
    });
  }
  const BatchState before = call.batch ? *call.batch : BatchState();
  const Failure* failure = Named(info.name, [&]() -> Status {
    try {
      CheckOperands(info, call);
      (state != nullptr ? Perform : Describe)(info, call, slots);
      return {};
    } catch (const Stopped& stopped) {
      return stopped.status;
    }
  });
  if (failure != nullptr && call.batch != nullptr) {
    call.batch->used = before.used;
    call.batch->launches = before.launches;
  }
  if (state != nullptr) __atomic_store_n(&state->is_busy, 0, __ATOMIC_RELEASE);
  return failure;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators
