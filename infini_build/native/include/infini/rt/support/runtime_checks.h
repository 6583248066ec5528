// Base classes for a Runtime of your own. Derive from one of them, and write
// static_assert(MyRuntime::Validate()) after the definition.
#ifndef INFINI_RT_SUPPORT_RUNTIME_CHECKS_H_
#define INFINI_RT_SUPPORT_RUNTIME_CHECKS_H_

#include <infini/rt/support/common.h>

#include <cstddef>
#include <type_traits>
#include <utility>

// A member may be a function, a template or a callable constant.
#define INFINI_RT_REQUIRE(name, ...)                                          \
  {                                                                           \
    auto call = [](auto* type, auto... arguments)                             \
        -> decltype(void(                                                     \
            std::remove_pointer_t<decltype(type)>::name(arguments...))) {};   \
    static_assert(std::is_invocable_v<decltype(call), Derived*, __VA_ARGS__>, \
                  "this Runtime needs " #name "(" #__VA_ARGS__ ").");         \
    static_cast<void>(call);                                                  \
  }

namespace infini::rt::runtime {

template <typename Derived>
struct RuntimeBase {
  static constexpr bool Validate() {
    static_assert(
        std::is_same_v<decltype(Derived::kDeviceType), const Device::Type>,
        "this Runtime needs a constant kDeviceType, of type Device::Type.");
    static_assert(std::is_same_v<std::remove_cv_t<decltype(Derived::kSuccess)>,
                                 typename Derived::Error>,
                  "this Runtime needs a constant kSuccess, of the Runtime's "
                  "own type Error.");
    return true;
  }
};

template <typename Derived>
struct DeviceRuntime : RuntimeBase<Derived> {
  static constexpr bool Validate() {
    using Stream = typename Derived::Stream;
    INFINI_RT_REQUIRE(Malloc, void**, std::size_t)
    INFINI_RT_REQUIRE(Free, void*)
    INFINI_RT_REQUIRE(StreamCreate, Stream*)
    INFINI_RT_REQUIRE(StreamDestroy, Stream)
    INFINI_RT_REQUIRE(StreamSynchronize, Stream)
    return RuntimeBase<Derived>::Validate();
  }
};

template <typename Derived, typename Base = DeviceRuntime<Derived>>
struct GraphRuntime : Base {
  static constexpr bool Validate() {
    using Stream = typename Derived::Stream;
    using Mode = typename Derived::StreamCaptureMode;
    using Graph = typename Derived::Graph;
    using GraphExec = typename Derived::GraphExec;
    INFINI_RT_REQUIRE(StreamBeginCapture, Stream, Mode)
    INFINI_RT_REQUIRE(StreamEndCapture, Stream, Graph*)
    INFINI_RT_REQUIRE(GraphInstantiate, GraphExec*, Graph)
    INFINI_RT_REQUIRE(GraphLaunch, GraphExec, Stream)
    INFINI_RT_REQUIRE(GraphExecDestroy, GraphExec)
    INFINI_RT_REQUIRE(GraphDestroy, Graph)
    return Base::Validate();
  }
};

}  // namespace infini::rt::runtime

#undef INFINI_RT_REQUIRE

#endif  // INFINI_RT_SUPPORT_RUNTIME_CHECKS_H_
