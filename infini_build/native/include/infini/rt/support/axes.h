// A number for each axis of a tensor: its shape, or its strides.
#ifndef INFINI_RT_SUPPORT_AXES_H_
#define INFINI_RT_SUPPORT_AXES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace infini::rt::support {

template <typename Range>
using IfRange = decltype(std::begin(std::declval<const Range&>()) !=
                         std::end(std::declval<const Range&>()));

// A view of numbers that another object owns.
template <typename T>
class AxesView {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using reference = const T&;
  using const_reference = const T&;
  using pointer = const T*;
  using const_pointer = const T*;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr AxesView() noexcept = default;
  constexpr AxesView(const T* data, size_type size) noexcept
      : data_(data), size_(size) {}

  constexpr size_type size() const noexcept { return size_; }
  constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr const T* data() const noexcept { return data_; }
  constexpr const T* begin() const noexcept { return data_; }
  constexpr const T* end() const noexcept { return data_ + size_; }
  constexpr const T* cbegin() const noexcept { return begin(); }
  constexpr const T* cend() const noexcept { return end(); }
  constexpr const T& front() const noexcept { return data_[0]; }
  constexpr const T& back() const noexcept { return data_[size_ - 1]; }
  constexpr const T& operator[](size_type i) const noexcept { return data_[i]; }

 private:
  const T* data_ = nullptr;
  size_type size_ = 0;
};

constexpr std::size_t kInlineAxes = 8;

// Like a std::vector, but it allocates only for more than kInlineAxes numbers.
template <typename T>
class Axes {
  template <typename Iterator>
  using IfIterator = typename std::iterator_traits<Iterator>::iterator_category;

 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  Axes() = default;
  explicit Axes(size_type count) { resize(count); }
  Axes(size_type count, const T& value) { resize(count, value); }
  Axes(std::initializer_list<T> values) { assign(values); }
  template <typename Iterator, typename = IfIterator<Iterator>>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  Axes(Iterator first, Iterator last) {
    Append(first, last);
  }
  template <typename Range, typename = IfRange<Range>>
  explicit Axes(const Range& range)
      : Axes(std::begin(range), std::end(range)) {}

  Axes(const Axes&) = default;
  Axes& operator=(const Axes&) = default;
  Axes(Axes&& other) noexcept { swap(other); }
  Axes& operator=(Axes&& other) noexcept {
    Axes(std::move(other)).swap(*this);
    return *this;
  }
  ~Axes() = default;

  size_type size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  size_type capacity() const noexcept {
    return heap_.empty() ? inline_.size() : heap_.size();
  }

  T* data() noexcept { return heap_.empty() ? inline_.data() : heap_.data(); }
  const T* data() const noexcept {
    return heap_.empty() ? inline_.data() : heap_.data();
  }
  T* begin() noexcept { return data(); }
  const T* begin() const noexcept { return data(); }
  T* end() noexcept { return data() + size_; }
  const T* end() const noexcept { return data() + size_; }
  const T* cbegin() const noexcept { return begin(); }
  const T* cend() const noexcept { return end(); }
  T& front() noexcept { return data()[0]; }
  const T& front() const noexcept { return data()[0]; }
  T& back() noexcept { return data()[size_ - 1]; }
  const T& back() const noexcept { return data()[size_ - 1]; }
  T& operator[](size_type i) noexcept { return data()[i]; }
  const T& operator[](size_type i) const noexcept { return data()[i]; }

  void clear() noexcept { size_ = 0; }

  void reserve(size_type count) {
    if (count <= capacity()) return;
    std::vector<T> larger(count);
    std::copy(begin(), end(), larger.begin());
    heap_.swap(larger);
  }

  void resize(size_type count, T value = T()) {
    reserve(count);
    if (count > size_) std::fill(end(), data() + count, value);
    size_ = count;
  }

  void push_back(T value) {
    if (size_ == capacity()) reserve(2 * size_);
    data()[size_++] = value;
  }

  // The range may be a part of this object.
  template <typename Iterator, typename = IfIterator<Iterator>>
  void assign(Iterator first, Iterator last) {
    clear();
    Append(first, last);
  }
  void assign(std::initializer_list<T> values) {
    assign(values.begin(), values.end());
  }
  void assign(size_type count, T value) {
    clear();
    resize(count, value);
  }

  void swap(Axes& other) noexcept {
    std::swap(inline_, other.inline_);
    heap_.swap(other.heap_);
    std::swap(size_, other.size_);
  }

 private:
  template <typename Iterator>
  void Append(Iterator first, const Iterator& last) {
    if constexpr (std::is_base_of_v<std::forward_iterator_tag,
                                    IfIterator<Iterator>>) {
      reserve(static_cast<size_type>(std::distance(first, last)));
    }
    for (; first != last; ++first) push_back(static_cast<T>(*first));
  }

  std::array<T, kInlineAxes> inline_{};
  std::vector<T> heap_;  // heap_.size() is the capacity.
  size_type size_ = 0;
};

template <typename T>
struct IsAxes : std::false_type {};
template <typename T>
struct IsAxes<Axes<T>> : std::true_type {};
template <typename T>
struct IsAxes<AxesView<T>> : std::true_type {};

// Axes and AxesView can be compared with any range, such as a std::vector.
template <typename A, typename B, typename = IfRange<A>, typename = IfRange<B>>
using IfComparable =
    std::enable_if_t<IsAxes<A>::value || IsAxes<B>::value, bool>;

template <typename A, typename B>
IfComparable<A, B> operator==(const A& a, const B& b) {
  return std::equal(std::begin(a), std::end(a), std::begin(b), std::end(b));
}

template <typename A, typename B>
IfComparable<A, B> operator!=(const A& a, const B& b) {
  return !(a == b);
}

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_AXES_H_
