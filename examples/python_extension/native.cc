// The Python extension module. nanobind receives each array through DLPack,
// which is the common tensor format of NumPy and PyTorch.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <on_cpu/rms_norm.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#ifdef NORMS_ON_CARD
#include <on_card/rms_norm.h>
#endif

namespace nb = nanobind;
namespace jit = infini::jit;

// This specialisation lets you pass any nanobind array directly to a launcher.
template <typename... Limits>
struct jit::TensorTraits<nb::ndarray<Limits...>> {
  static Pointer ToPointer(const nb::ndarray<Limits...>& array) noexcept {
    return {array.data(), DTypeFromDlpack(array.dtype()), array.nbytes()};
  }
};

namespace {

using Input = nb::ndarray<nb::ro, nb::c_contig>;
using Output = nb::ndarray<nb::c_contig>;

void Require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

template <typename Array>
bool IsLike(const Array& array, const Input& x) {
  return array.dtype() == x.dtype() && array.device_type() == x.device_type() &&
         array.device_id() == x.device_id();
}

#ifdef NORMS_ON_CARD
// A launcher runs its kernel on the calling thread's current card. This class
// makes the given card current, and its destructor restores the previous card.
class CurrentCard {
 public:
  explicit CurrentCard(int card) {
    if (Runtime::GetDevice(&previous_) != Runtime::kSuccess ||
        Runtime::SetDevice(card) != Runtime::kSuccess) {
      throw std::runtime_error(
          "the card that holds x cannot be used.\n"
          "  Check the card's driver.");
    }
    changed_ = card != previous_;
  }
  CurrentCard(const CurrentCard&) = delete;
  CurrentCard& operator=(const CurrentCard&) = delete;
  ~CurrentCard() {
    if (changed_) static_cast<void>(Runtime::SetDevice(previous_));
  }

 private:
  using Runtime = infini::rt::runtime::Runtime<jit::kDevice>;
  int previous_ = 0;
  bool changed_ = false;
};
#endif

jit::Status Launch(const Input& x, const Input& weight, const Output& out,
                   double eps, [[maybe_unused]] void* stream) {
  const std::size_t width = weight.size();
  const std::size_t rows = x.size() / width;
  if (x.device_type() == nb::device::cpu::value) {
    return on_cpu::rms_norm({rows}, nullptr, x, weight, out, width, eps);
  }
#ifdef NORMS_ON_CARD
  const CurrentCard current(x.device_id());
  return on_card::rms_norm({rows}, stream, x, weight, out, width, eps);
#else
  throw std::invalid_argument(
      "x is not on the CPU, but this wheel was built only for the CPU.\n"
      "  Move x to the CPU, or build the wheel with "
      "-C cmake.define.INFINI_ARCHITECTURES=<your card's architecture>.");
#endif
}

void RmsNorm(const Input& x, const Input& weight, const Output& out, double eps,
             std::uintptr_t stream) {
  Require(x.ndim() > 0 && weight.ndim() == 1 &&
              weight.size() == x.shape(x.ndim() - 1),
          "weight must have one axis, as long as the last of x.");
  Require(IsLike(weight, x), "weight must have the type and device of x.");
  Require(IsLike(out, x) && out.size() == x.size(),
          "out must have the type, device and size of x.");
  const jit::DType type = jit::DTypeFromDlpack(x.dtype());
  Require(type == jit::DType::kFloat32 || type == jit::DType::kFloat16 ||
              type == jit::DType::kBFloat16,
          "x must be float32, float16 or bfloat16.");
  if (x.size() == 0) return;
  const jit::Status status =
      Launch(x, weight, out, eps, reinterpret_cast<void*>(stream));
  if (!status.ok()) throw std::runtime_error(status.message());
}

}  // namespace

NB_MODULE(_native, module) {
  module.def("rms_norm", RmsNorm, nb::arg("x").noconvert(),
             nb::arg("weight").noconvert(), nb::arg("out").noconvert(),
             nb::arg("eps"), nb::arg("stream"),
             nb::call_guard<nb::gil_scoped_release>());
}
