// Gives CANN's devices, events and graphs the same rules as CUDA's. Some
// releases have no graphs, so those functions are looked up at each call.
#ifndef INFINI_RT_ASCEND_SUPPORT_H_
#define INFINI_RT_ASCEND_SUPPORT_H_

#include <acl/acl.h>
#include <dlfcn.h>

#include <atomic>
#include <new>

namespace infini::rt::support::ascend {

// In CANN, a thread has no device until it sets one.
inline void UseDefaultDevice() {
  int device = 0;
  if (aclrtGetDevice(&device) != ACL_SUCCESS) aclrtSetDevice(0);
}

// CANN has no error that means "not ready", so this one stands for it.
constexpr aclError kNotReady = 600;

inline aclError Query(aclrtEvent event) {
  aclrtEventRecordedStatus status{};
  if (const aclError error = aclrtQueryEventStatus(event, &status))
    return error;
  return status == ACL_EVENT_RECORDED_STATUS_COMPLETE ? ACL_SUCCESS : kNotReady;
}

// A captured model is both the graph and the executable graph. It is destroyed
// when both handles have been released.
struct Graph {
  void* model = nullptr;
  std::atomic<int> handles{1};
};

template <typename... Arguments>
aclError Call(const char* name, Arguments... arguments) {
  using Function = aclError (*)(Arguments...);
  const auto function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr ? function(arguments...)
                             : ACL_ERROR_FEATURE_UNSUPPORTED;
}

// CANN has no text for an error's number, but only for the thread's last error.
inline const char* ErrorText(aclError error) {
  if (error == ACL_SUCCESS) return "no error";
  if (error == kNotReady) return "the event is not complete yet";
  const char* text = aclGetRecentErrMsg();
  return text != nullptr ? text : "an error for which CANN has no message";
}

inline aclError BeginCapture(aclrtStream stream, int mode) {
  return Call("aclmdlRICaptureBegin", stream, mode);
}

inline aclError EndCapture(aclrtStream stream, Graph** graph) {
  if (graph == nullptr) return ACL_ERROR_INVALID_PARAM;
  *graph = new (std::nothrow) Graph;
  if (*graph == nullptr) return ACL_ERROR_BAD_ALLOC;
  const aclError error = Call("aclmdlRICaptureEnd", stream, &(*graph)->model);
  if (error != ACL_SUCCESS) {
    delete *graph;
    *graph = nullptr;
  }
  return error;
}

inline aclError Share(Graph** exec, Graph* graph) {
  if (exec == nullptr || graph == nullptr) return ACL_ERROR_INVALID_PARAM;
  ++graph->handles;
  *exec = graph;
  return ACL_SUCCESS;
}

inline aclError Launch(Graph* graph, aclrtStream stream) {
  if (graph == nullptr) return ACL_ERROR_INVALID_PARAM;
  return Call("aclmdlRIExecuteAsync", graph->model, stream);
}

// Not inlined, because GCC would report the use of the second handle as a use
// after free.
__attribute__((noinline)) inline aclError Release(Graph* graph) {
  if (graph == nullptr) return ACL_ERROR_INVALID_PARAM;
  if (--graph->handles != 0) return ACL_SUCCESS;
  const aclError error = Call("aclmdlRIDestroy", graph->model);
  delete graph;
  return error;
}

}  // namespace infini::rt::support::ascend

#endif  // INFINI_RT_ASCEND_SUPPORT_H_
