// Passes the arguments of the free runtime functions to one device's Runtime.
#ifndef INFINI_RT_SUPPORT_HANDLES_H_
#define INFINI_RT_SUPPORT_HANDLES_H_

namespace infini::rt::support {

template <typename Own>
Own Handle(void* given) {
  return static_cast<Own>(given);
}

// Receives a handle of the device's own type, and then stores it as the
// caller's type. A cast of the caller's pointer would break the aliasing rules.
template <typename Own, typename Given>
class HandleOut {
 public:
  explicit HandleOut(Given* given) : given_(given) {}
  HandleOut(const HandleOut&) = delete;
  HandleOut& operator=(const HandleOut&) = delete;
  ~HandleOut() {
    if (given_ != nullptr) *given_ = Handle<Given>(own_);
  }

  operator Own*() { return given_ != nullptr ? &own_ : nullptr; }

 private:
  Given* given_;
  Own own_ = nullptr;
};

template <typename Runtime, typename Mode>
typename Runtime::StreamCaptureMode CaptureMode(Mode mode) {
  if (mode == Mode::kStreamCaptureModeGlobal) {
    return Runtime::kStreamCaptureModeGlobal;
  }
  return mode == Mode::kStreamCaptureModeThreadLocal
             ? Runtime::kStreamCaptureModeThreadLocal
             : Runtime::kStreamCaptureModeRelaxed;
}

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_HANDLES_H_
