// Compares a buffer after a replayed launch with the same buffer after Python's
// launch.
#ifndef INFINI_JIT_DETAIL_COMPARISON_H_
#define INFINI_JIT_DETAIL_COMPARISON_H_

#include <infini/jit/detail/saved_file.h>
#include <infini/jit/detail/specialize.h>
#include <infini/rt/support/float_formats.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Indexed by the name that a type has in a signature, or by "dot".
using Tolerances = std::map<std::string, double>;

inline Tolerances DefaultTolerances() {
  Tolerances tolerances{{"fp64", 1e-9},
                        {"fp32", 1e-4},
                        {"fp16", 4e-3},
                        {"bf16", 3e-2},
                        {"dot", 1e-2}};
  for (const DTypeFacts& facts : kDTypes) {
    tolerances.emplace(facts.name, facts.name[0] == 'f' ? 0.25 : 0);
  }
  return tolerances;
}

inline bool HoldsFloats(DType type) {
  return !IsInteger(type) && type != DType::kBool;
}

template <typename T>
T ReadAt(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

// A long double represents every 64-bit integer exactly.
inline long double NumberAt(const char* address, DType type) {
  const auto byte = ReadAt<std::uint8_t>(address);
  switch (type) {
    case DType::kInt8:
      return ReadAt<std::int8_t>(address);
    case DType::kInt16:
      return ReadAt<std::int16_t>(address);
    case DType::kInt32:
      return ReadAt<std::int32_t>(address);
    case DType::kInt64:
      return ReadAt<std::int64_t>(address);
    case DType::kUInt16:
      return ReadAt<std::uint16_t>(address);
    case DType::kUInt32:
      return ReadAt<std::uint32_t>(address);
    case DType::kUInt64:
      return ReadAt<std::uint64_t>(address);
    case DType::kFloat16:
      return rt::support::Float16Format::Widen(ReadAt<std::uint16_t>(address));
    case DType::kBFloat16:
      return rt::support::BFloat16Format::Widen(ReadAt<std::uint16_t>(address));
    case DType::kFloat32:
      return ReadAt<float>(address);
    case DType::kFloat64:
      return ReadAt<double>(address);
    case DType::kFloat8E4M3:
      return rt::support::Float8E4M3Format::Widen(byte);
    case DType::kFloat8E5M2:
      return rt::support::Float8E5M2Format::Widen(byte);
    case DType::kFloat8E4M3Fnuz:
      return rt::support::Float8E4M3FnuzFormat::Widen(byte);
    case DType::kFloat8E5M2Fnuz:
      return rt::support::Float8E5M2FnuzFormat::Widen(byte);
    case DType::kFloat8E4B15:
      return rt::support::Float8E4B15Format::Widen(byte);
    default:
      return byte;
  }
}

// The usual size of these magnitudes. A few huge numbers, or any number of mask
// values such as -1e9, must not change it.
inline long double UsualSize(std::vector<long double> sizes) {
  constexpr long double kFar = 16;
  std::sort(sizes.begin(), sizes.end());
  while (!sizes.empty()) {
    const auto alike =
        std::lower_bound(sizes.begin(), sizes.end(), sizes.back() * 0.8L);
    // If only a few numbers are alike, the ones below may be small by chance.
    const long double gap = sizes.end() - alike >= 4 ? kFar : 4096;
    if (alike == sizes.begin() || alike[-1] * gap > *alike) break;
    sizes.erase(alike, sizes.end());
  }
  if (sizes.empty()) return 0;
  const long double limit = kFar * sizes[(sizes.size() + 2) / 4];
  sizes.erase(std::upper_bound(sizes.begin(), sizes.end(), limit), sizes.end());
  long double squares = 0;
  for (const long double size : sizes) squares += size * size;
  return std::sqrt(squares / sizes.size());
}

// Returns the size from which these numbers are masks, such as -1e9. Masks are
// far from all the other numbers.
inline long double SizeOfMasks(const std::vector<long double>& numbers) {
  long double least_mask = HUGE_VALL;
  long double greatest_other = -1;
  for (const long double number : numbers) {
    if (number < -9e3L || number > 9e8L) {
      least_mask = std::min(least_mask, std::abs(number));
    } else {
      greatest_other = std::max(greatest_other, std::abs(number));
    }
  }
  const bool far = greatest_other >= 0 && 64 * greatest_other < least_mask;
  return far ? least_mask : HUGE_VALL;
}

class Comparison {
 public:
  // `replayed` is the content of buffer `number` after our launch.
  Comparison(const SavedFile& file, std::size_t number,
             const std::string& replayed, const Tolerances& tolerances)
      : file_(file),
        number_(number),
        buffer_(file.buffers[number]),
        replayed_(replayed),
        tolerances_(tolerances) {}

  // Returns one line of text for each argument that differs.
  std::string Faults() {
    if (replayed_ == buffer_.after()) return "";
    judged_.assign(buffer_.size, false);
    // Memory that is passed both as floats and as integers is compared as
    // floats.
    std::vector<const SavedTensor*> views;
    for (const SavedTensor& tensor : file_.tensors) {
      if (tensor.buffer == number_)
        views.insert(
            HoldsFloats(tensor.dtype) ? views.begin() + floats_++ : views.end(),
            &tensor);
    }
    std::string faults;
    for (const SavedTensor* view : views) faults += Judge(*view, nullptr);
    if (views.empty()) return faults;
    // A kernel can write outside a view, so the rest of the buffer is compared
    // too.
    SavedTensor rest = *views.front();
    const auto width = static_cast<std::size_t>(SizeOf(rest.dtype));
    rest.offset %= width;
    rest.shape = {(buffer_.size - rest.offset) / width};
    rest.strides = {1};
    return faults + Judge(rest, views.front());
  }

 private:
  using Index = std::vector<std::size_t>;

  // Visits each element that has not been compared yet, with its offset in the
  // buffer.
  template <typename Visit>
  void ForEach(const SavedTensor& view, Visit visit) const {
    if (std::count(view.shape.begin(), view.shape.end(), 0) != 0) return;
    const auto width = static_cast<std::size_t>(SizeOf(view.dtype));
    for (Index index(view.shape.size());;) {
      std::size_t place = view.offset;
      for (std::size_t axis = 0; axis < index.size(); ++axis)
        place += index[axis] * view.strides[axis] * width;
      if (!judged_[place]) visit(index, place);
      std::size_t axis = index.size();
      // An axis whose stride is 0 has only one element.
      while (axis != 0 && (view.strides[axis - 1] == 0 ||
                           ++index[axis - 1] == view.shape[axis - 1]))
        index[--axis] = 0;
      if (axis == 0) return;
    }
  }

  // The usual size of the numbers that Python's launch wrote near an element,
  // along one axis. Rounding errors have a size that follows those numbers,
  // even in an element that is close to 0.
  long double Scale(const SavedTensor& view, const Index& index,
                    std::size_t place, std::size_t axis) {
    constexpr std::size_t kWindow = 256;
    const std::size_t count = std::min(view.shape[axis], kWindow);
    const std::size_t first =
        std::min(index[axis] / kWindow * kWindow, view.shape[axis] - count);
    const std::size_t step = view.strides[axis] * SizeOf(view.dtype);
    const std::size_t start = place - ((index[axis] - first) * step);
    const auto [scale, is_new] = scales_.emplace(std::pair(axis, start), 0);
    if (!is_new) return scale->second;
    std::vector<long double> numbers;
    for (std::size_t i = 0; i < count; ++i) {
      numbers.push_back(
          NumberAt(&buffer_.after()[start + (i * step)], view.dtype));
    }
    const long double masks = SizeOfMasks(numbers);
    std::vector<long double> changed;
    std::vector<long double> unchanged;
    for (std::size_t i = 0; i < count; ++i) {
      const long double size = std::abs(numbers[i]);
      if (!std::isfinite(size) || size == 0 || size >= masks) continue;
      const std::size_t at = start + (i * step);
      (Differ(buffer_.before, buffer_.after(), at, view.dtype) ? changed
                                                               : unchanged)
          .push_back(size);
    }
    // A launch may write the numbers that were already there.
    return scale->second = UsualSize(changed.empty() ? unchanged : changed);
  }

  static bool Differ(const std::string& a, const std::string& b,
                     std::size_t place, DType type) {
    return std::memcmp(&a[place], &b[place],
                       static_cast<std::size_t>(SizeOf(type))) != 0;
  }

  // If `beyond` is not null, `view` is the memory around the tensor `beyond`.
  std::string Judge(const SavedTensor& view, const SavedTensor* beyond) {
    const char* type = kDTypes[static_cast<int>(view.dtype)].name;
    const bool is_product = file_.has_dot && HoldsFloats(view.dtype) &&
                            view.dtype != DType::kFloat64 &&
                            tolerances_.at("dot") > tolerances_.at(type);
    const char* kind = is_product ? "dot" : type;
    const double tolerance = tolerances_.at(kind);
    scales_.clear();
    std::ostringstream first;
    first.precision(HoldsFloats(view.dtype) ? 9 : 20);
    std::size_t wrong = 0;
    ForEach(view, [&](const Index& index, std::size_t place) {
      std::fill_n(judged_.begin() + static_cast<std::ptrdiff_t>(place),
                  SizeOf(view.dtype), true);
      if (!Differ(replayed_, buffer_.after(), place, view.dtype)) return;
      const long double ours = NumberAt(&replayed_[place], view.dtype);
      const long double theirs = NumberAt(&buffer_.after()[place], view.dtype);
      const long double excess =
          std::abs(ours - theirs) - (tolerance * std::abs(theirs));
      bool close = std::isfinite(theirs)
                       ? excess <= 0
                       : std::isnan(ours) && std::isnan(theirs);
      for (std::size_t axis = index.size(); !close && axis-- != 0;) {
        close = std::isfinite(theirs) &&
                excess <= tolerance * Scale(view, index, place, axis);
      }
      if (close || wrong++ != 0) return;
      first << file_.kernel << ": " << view.name;
      if (beyond != nullptr) {
        const auto distance =
            static_cast<std::ptrdiff_t>(place - beyond->offset);
        first << " + " << distance / SizeOf(view.dtype)
              << ", which is outside its view,";
      } else {
        for (std::size_t axis = 0; axis < index.size(); ++axis)
          first << (axis == 0 ? "[" : ", ") << index[axis];
        first << (index.empty() ? "" : "]");
      }
      first << " is " << ours << ", and Python's is " << theirs;
    });
    if (wrong == 0) return "";
    first << ". In all, " << wrong
          << " element(s) differ by more than the tolerance " << kind << '='
          << tolerance << ".\n";
    return first.str();
  }

  const SavedFile& file_;
  std::size_t number_;
  const SavedBuffer& buffer_;
  const std::string& replayed_;
  const Tolerances& tolerances_;
  std::vector<bool> judged_;  // For each byte.
  // By axis, and by the place of a window's first element.
  std::map<std::pair<std::size_t, std::size_t>, long double> scales_;
  std::ptrdiff_t floats_ = 0;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_COMPARISON_H_
