// A tensor that does not own its data.
#ifndef INFINI_RT_SUPPORT_TENSOR_VIEW_H_
#define INFINI_RT_SUPPORT_TENSOR_VIEW_H_

#include <infini/rt/support/axes.h>
#include <infini/rt/support/common.h>
#include <infini/rt/support/hashing.h>
#include <infini/rt/support/misuse.h>
#include <infini/rt/support/type_tables.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

namespace infini::rt {
// InfiniRT's TensorView has a different layout, so the two classes must not
// share symbols.
inline namespace infini_build {

class TensorView {
  template <typename T>
  using IfTensor = std::void_t<decltype(std::declval<const T&>().data()),
                               decltype(std::declval<const T&>().shape()),
                               decltype(std::declval<const T&>().dtype()),
                               decltype(std::declval<const T&>().device()),
                               decltype(std::declval<const T&>().strides())>;

 public:
  using Size = std::size_t;
  using Stride = std::ptrdiff_t;
  using Index = std::ptrdiff_t;
  using Shape = support::Axes<Size>;
  using Strides = support::Axes<Stride>;
  using ShapeView = support::AxesView<Size>;
  using StridesView = support::AxesView<Stride>;

  // A shape or a list of strides can be any range of integers, or a list in
  // braces. If no strides are given, the last axis is contiguous and there is
  // no padding.
  template <typename Sizes = Shape>
  TensorView(void* data, Sizes&& shape, DataType dtype = DataType::kFloat32,
             Device device = {})
      : data_(data), dtype_(dtype), device_(device) {
    Stride* steps = TakeShape(std::forward<Sizes>(shape));
    Stride step = 1;
    for (Size axis = ndim(); axis-- > 0;) {
      steps[axis] = step;
      step *= static_cast<Stride>(shape_[axis]);
    }
  }

  template <typename Sizes = Shape>
  TensorView(void* data, Sizes&& shape, Device device)
      : TensorView(data, std::forward<Sizes>(shape), DataType::kFloat32,
                   device) {}

  template <typename Sizes = Shape, typename Steps = Strides>
  TensorView(void* data, Sizes&& shape, DataType dtype, Device device,
             Steps&& strides)
      : data_(data), dtype_(dtype), device_(device) {
    if (Length(shape) != Length(strides)) {
      INFINI_RT_MISUSE("A TensorView was given " +
                       std::to_string(Length(shape)) + " sizes and " +
                       std::to_string(Length(strides)) +
                       " strides. Pass one stride for each size.");
    }
    if constexpr (std::is_same_v<Steps, Strides>) {
      shape_ = Shape(std::forward<Sizes>(shape));
      strides_ = std::forward<Steps>(strides);
    } else {
      Copy(strides, TakeShape(std::forward<Sizes>(shape)));
    }
  }

  // Converts from any object that has data(), shape(), dtype(), device() and
  // strides().
  template <typename Tensor, typename = IfTensor<Tensor>>
  TensorView(const Tensor& tensor)
      : TensorView(const_cast<void*>(static_cast<const void*>(tensor.data())),
                   tensor.shape(), tensor.dtype(), tensor.device(),
                   tensor.strides()) {}

  TensorView(const TensorView&) = default;
  TensorView(TensorView&&) noexcept = default;
  // InfiniRT's TensorView has no assignment, and the same code must compile
  // with both classes.
  TensorView& operator=(const TensorView&) = delete;
  TensorView& operator=(TensorView&&) = delete;
  ~TensorView() = default;

  void*& data() noexcept { return data_; }
  const void* data() const noexcept { return data_; }
  const DataType& dtype() const noexcept { return dtype_; }
  const Device& device() const noexcept { return device_; }
  Size element_size() const { return kDataTypeToSize.at(dtype_); }
  Size ndim() const noexcept { return (shape_.size() + strides_.size()) / 2; }

  ShapeView shape() const& noexcept { return {shape_.data(), ndim()}; }
  StridesView strides() const& noexcept {
    return {strides_.empty()
                ? reinterpret_cast<const Stride*>(shape_.data() + ndim())
                : strides_.data(),
            ndim()};
  }
  // These return copies, because a view into a temporary would dangle.
  Shape shape() const&& { return Shape(shape()); }
  Strides strides() const&& { return Strides(strides()); }

  // A negative axis counts from the end.
  Size size(Index axis) const noexcept { return shape()[Wrap(axis, ndim())]; }
  Stride stride(Index axis) const noexcept {
    return strides()[Wrap(axis, ndim())];
  }

  Size numel() const noexcept {
    Size count = 1;
    for (const Size length : shape()) count *= length;
    return count;
  }

  // Returns one slice of the first axis. A negative index counts from the end.
  TensorView operator[](Index index) const {
    if (ndim() == 0) {
      INFINI_RT_MISUSE(
          "A TensorView of rank 0 has no axes, so it cannot be indexed.");
    }
    const auto place = static_cast<Stride>(Wrap(index, size(0)));
    const Size rest = ndim() - 1;
    return {static_cast<char*>(data_) +
                (place * stride(0) * static_cast<Stride>(element_size())),
            ShapeView(shape().data() + 1, rest), dtype_, device_,
            StridesView(strides().data() + 1, rest)};
  }

  // Returns a view of the same data, with the axes in reverse order.
  TensorView T() const {
    return {data_, Reversed(shape()), dtype_, device_, Reversed(strides())};
  }

  // Returns true if the strides are exactly the default strides for the shape.
  bool IsContiguous() const noexcept {
    Stride step = 1;
    for (Size axis = ndim(); axis-- > 0;) {
      if (strides()[axis] != step) return false;
      step *= static_cast<Stride>(shape()[axis]);
    }
    return true;
  }

  bool HasBroadcastDim() const noexcept {
    for (Size axis = 0; axis < ndim(); ++axis) {
      if (shape()[axis] != 1 && strides()[axis] == 0) return true;
    }
    return false;
  }

  // The host cannot read an accelerator's memory, so for such a tensor the text
  // shows the shape instead of the values.
  std::string ToString() const {
    const std::string content = device_.type() == Device::Type::kCpu
                                    ? Values()
                                    : "shape=" + List(ndim(), [&](Index axis) {
                                        return std::to_string(size(axis));
                                      });
    return "tensor(" + content +
           ", dtype=" + std::string(kDataTypeToDesc.at(dtype_)) + ", device='" +
           device_.ToString() + "')";
  }

 private:
  template <typename Range>
  static Size Length(const Range& range) {
    return static_cast<Size>(std::distance(std::begin(range), std::end(range)));
  }

  template <typename Range, typename Number>
  static void Copy(const Range& range, Number* to) {
    for (const auto& number : range) *to++ = static_cast<Number>(number);
  }

  template <typename Number>
  static support::Axes<Number> Reversed(support::AxesView<Number> axes) {
    return {std::make_reverse_iterator(axes.end()),
            std::make_reverse_iterator(axes.begin())};
  }

  static Size Wrap(Index index, Size count) noexcept {
    return static_cast<Size>(index) + (index < 0 ? count : 0);
  }

  // Returns the storage for the strides. If a long shape must be copied, the
  // shape and the strides share one allocation.
  template <typename Sizes>
  Stride* TakeShape(Sizes&& shape) {
    const Size rank = Length(shape);
    if constexpr (std::is_same_v<Sizes, Shape>) {
      shape_ = std::forward<Sizes>(shape);
    } else {
      shape_.resize(rank > support::kInlineAxes ? 2 * rank : rank);
      Copy(shape, shape_.data());
    }
    if (shape_.size() > rank) {
      return reinterpret_cast<Stride*>(shape_.data() + rank);
    }
    strides_.resize(rank);
    return strides_.data();
  }

  template <typename Item>
  static std::string List(Size count, const Item& item) {
    std::string text = "[";
    for (Size i = 0; i < count; ++i) {
      text += (i == 0 ? "" : ", ") + item(static_cast<Index>(i));
    }
    return text + ']';
  }

  template <typename Number>
  const Number& As() const {
    return *static_cast<const Number*>(data_);
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  std::string Values() const {
    if (ndim() != 0) {
      return List(size(0), [&](Index i) { return (*this)[i].Values(); });
    }
    switch (dtype_) {
      case DataType::kInt8:
        return std::to_string(As<std::int8_t>());
      case DataType::kInt16:
        return std::to_string(As<std::int16_t>());
      case DataType::kInt32:
        return std::to_string(As<std::int32_t>());
      case DataType::kInt64:
        return std::to_string(As<std::int64_t>());
      case DataType::kUInt8:
        return std::to_string(As<std::uint8_t>());
      case DataType::kUInt16:
        return std::to_string(As<std::uint16_t>());
      case DataType::kUInt32:
        return std::to_string(As<std::uint32_t>());
      case DataType::kUInt64:
        return std::to_string(As<std::uint64_t>());
      case DataType::kFloat16:
        return std::to_string(As<Float16>().ToFloat());
      case DataType::kBFloat16:
        return std::to_string(As<BFloat16>().ToFloat());
      case DataType::kFloat32:
        return std::to_string(As<float>());
      case DataType::kFloat64:
        return std::to_string(As<double>());
    }
    return {};
  }

  void* data_;
  Shape shape_;  // If strides_ is empty, the strides follow the shape here.
  Strides strides_;
  DataType dtype_;
  Device device_;
};

}  // namespace infini_build
}  // namespace infini::rt

// hash and equal_to ignore the data pointer, so that a view can be the key in a
// cache of execution plans.
namespace std {

template <>
struct hash<infini::rt::TensorView> {
  size_t operator()(const infini::rt::TensorView& view) const noexcept {
    size_t mixed = hash<infini::rt::Device>()(view.device());
    const auto mix = [&](auto number) {
      mixed = infini::rt::support::Mixed(mixed, static_cast<size_t>(number));
    };
    mix(view.dtype());
    for (const auto length : view.shape()) mix(length);
    for (const auto step : view.strides()) mix(step);
    return mixed;
  }
};

template <>
struct equal_to<infini::rt::TensorView> {
  bool operator()(const infini::rt::TensorView& a,
                  const infini::rt::TensorView& b) const {
    return a.dtype() == b.dtype() && a.device() == b.device() &&
           a.shape() == b.shape() && a.strides() == b.strides();
  }
};

}  // namespace std

#endif  // INFINI_RT_SUPPORT_TENSOR_VIEW_H_
