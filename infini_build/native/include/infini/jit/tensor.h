// The tensors that an operator accepts and describes.
#ifndef INFINI_JIT_TENSOR_H_
#define INFINI_JIT_TENSOR_H_

#include <infini/jit/detail/convert.h>
#include <infini/jit/sizes.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// Describes a tensor, but does not own its data.
class Tensor {
 public:
  // These two are None.
  Tensor() = default;
  Tensor(std::nullopt_t /*none*/) {}

  // A contiguous tensor. `data` is any pointer that a launcher accepts.
  template <typename Data>
  Tensor(const Data& data, const Shape& shape)
      : data_(detail::ToValue<false>(data)), shape_(shape), state_(kPlain) {
    static_assert(detail::KindOf<Data, false>() == detail::Kind::kPointer,
                  "a Tensor's data must be a pointer to numbers. Wrap a void* "
                  "in infini::jit::Pointer.");
    // An empty tensor may have a null address.
    if constexpr (std::is_same_v<Data, Pointer>) {
      data_.element = data.dtype();
    }
  }

  // Strides are in elements, not in bytes.
  template <typename Data>
  Tensor(const Data& data, const Shape& shape, const Shape& strides)
      : Tensor(data, shape) {
    strides_ = strides;
    state_ = kStrided;
  }

  template <typename View,
            std::enable_if_t<detail::kIsTensorView<View>, int> = 0>
  Tensor(const View& view)
      : data_(detail::ViewToValue(view)),
        shape_(view.shape()),
        strides_(view.strides()),
        state_(kStrided) {}

  template <typename T, typename = decltype(TensorTraits<T>::ToTensor(
                            std::declval<const T&>()))>
  Tensor(const T& tensor) : Tensor(TensorTraits<T>::ToTensor(tensor)) {}

  template <typename T>
  Tensor(const std::optional<T>& tensor)
      : Tensor(tensor ? Tensor(*tensor) : Tensor()) {}

  bool is_none() const { return state_ == kNone; }
  void* data() const { return rt::support::BitCast<void*>(data_.bits); }
  DType dtype() const { return data_.element; }
  const Shape& shape() const { return shape_; }
  std::int64_t size(std::size_t axis) const { return shape_[axis]; }
  std::int64_t stride(std::size_t axis) const {
    if (state_ == kStrided) return strides_[axis];
    std::int64_t stride = 1;
    while (++axis < shape_.rank()) stride *= shape_[axis];
    return stride;
  }

 private:
  friend const detail::Value& Unwrap(const Tensor& tensor) {
    return tensor.data_;
  }
  // Null if no strides were given.
  friend const Shape* GivenStrides(const Tensor& tensor) {
    return tensor.state_ == kStrided ? &tensor.strides_ : nullptr;
  }

  // NOLINTNEXTLINE(performance-enum-size): a smaller type would leave padding.
  enum State : std::uint64_t { kNone, kPlain, kStrided };

  detail::Value data_;
  Shape shape_;
  Shape strides_;
  State state_ = kNone;
};

// The contiguous tensor that the caller must pass for a result.
struct alignas(8) ResultInfo {
  Shape shape;
  std::size_t bytes = 0;
  DType dtype = detail::kNoDType;
  bool is_none = true;  // Python returns None. Pass std::nullopt.
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_TENSOR_H_
