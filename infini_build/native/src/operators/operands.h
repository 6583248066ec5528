// Checks the tensors that a caller passes, and describes them for messages.
#ifndef INFINI_JIT_SRC_OPERATORS_OPERANDS_H_
#define INFINI_JIT_SRC_OPERATORS_OPERANDS_H_

#include <infini/jit/detail/operator_run.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "backends/backend.h"
#include "support/failure.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators {

[[noreturn]] INFINI_JIT_COLD inline void Reject(const char* name,
                                                const std::string& problem) {
  Stop(StatusCode::kInvalidArgument, '\'' + (name + ("' " + problem)));
}

// Such as bf16[1, 37], or None.
INFINI_JIT_COLD inline std::string TextOf(DType dtype, const Shape& shape) {
  if (dtype == kNoDType) return "None";
  std::string text = kDTypes[static_cast<int>(dtype)].name + std::string("[");
  for (const std::int64_t size : shape) {
    text += (text.back() == '[' ? "" : ", ") + std::to_string(size);
  }
  return text + ']';
}

inline std::string TextOf(const Tensor& tensor) {
  return TextOf(tensor.dtype(), tensor.shape());
}

inline bool HasShape(const Tensor& tensor, Ints shape) {
  return std::equal(shape.begin(), shape.end(), tensor.shape().begin(),
                    tensor.shape().end());
}

// The distance in bytes from the first element to the end of the last.
inline std::int64_t SpanOf(const Tensor& tensor) {
  if (tensor.is_none()) return 0;
  const Shape* strides = GivenStrides(tensor);
  Int span = 1;
  for (std::size_t axis = 0; axis < tensor.shape().rank(); ++axis) {
    const Int size = tensor.size(axis);
    if (size == 0) return 0;
    span = strides ? span + ((size - 1) * (*strides)[axis]) : span * size;
  }
  return (span * SizeOf(tensor.dtype())).value;
}

inline bool IsContiguous(const Tensor& tensor) {
  const Shape* strides = GivenStrides(tensor);
  if (strides == nullptr || SpanOf(tensor) == 0) return true;
  Int expected = 1;
  for (std::size_t axis = tensor.shape().rank(); axis-- > 0;) {
    if (tensor.size(axis) != 1 && expected != (*strides)[axis]) return false;
    expected = expected * tensor.size(axis);
  }
  return true;
}

inline bool Overlap(const Tensor& a, const Tensor& b) {
  const std::uint64_t first = Unwrap(a).bits;
  const std::uint64_t second = Unwrap(b).bits;
  const std::uint64_t span = SpanOf(first <= second ? a : b);
  return (first <= second ? second - first : first - second) < span &&
         SpanOf(first <= second ? b : a) != 0;
}

// Without a backend, only the dtype and the layout are checked.
inline void Validate(const char* name, const Tensor& tensor,
                     const Backend* backend) {
  if (tensor.is_none()) return;
  const Value& data = Unwrap(tensor);
  const Shape& shape = tensor.shape();
  const Shape* strides = GivenStrides(tensor);
  const auto has_negative = [](const Shape& numbers) {
    return std::any_of(numbers.begin(), numbers.end(),
                       [](std::int64_t number) { return number < 0; });
  };
  if (tensor.dtype() >= kNoDType) Reject(name, "has no valid dtype.");
  if (shape.rank() > Shape::kMaxRank) {
    Reject(name, "has more than 8 axes, which is the limit.");
  }
  if (strides != nullptr && strides->rank() != shape.rank()) {
    Reject(name, "must have one stride for each size.");
  }
  if (has_negative(shape) || (strides != nullptr && has_negative(*strides))) {
    Reject(name, "has a negative size or stride.");
  }
  const std::size_t span = SpanOf(tensor);
  if (backend == nullptr || span == 0) return;
  if (data.bits == 0) {
    Reject(name, "has a null address. For None, pass std::nullopt.");
  }
  if (data.bits % SizeOf(tensor.dtype()) != 0) {
    Reject(name, "has an address that is not a multiple of its element size.");
  }
  if (const std::size_t bytes = data.bytes & kSpanMask; bytes && bytes < span) {
    Reject(name, "is " + TextOf(tensor) + ", but its Pointer has only " +
                     std::to_string(bytes) + " bytes.");
  }
  const unsigned place = PlaceIn(data.bytes);
  if (place != kAnyPlace &&
      place != (backend->IsHost() ? kHost : kFirstCard + backend->Index())) {
    Reject(name,
           "is not on the current device. Give the view its device, or make "
           "its device current.");
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME::operators

#endif  // INFINI_JIT_SRC_OPERATORS_OPERANDS_H_
