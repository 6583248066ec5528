// Helpers that the stand-ins' entry points share. Define `Result` before you
// include this header.
#ifndef TESTS_STAND_IN_HANDLES_H_
#define TESTS_STAND_IN_HANDLES_H_

#include <chrono>

#include "device.h"

using stand_in::Queue;
using Time = std::chrono::steady_clock::time_point;  // An event.

inline Result As(int number) { return static_cast<Result>(number); }

template <typename T>
void** Slot(T** handle) {
  return reinterpret_cast<void**>(handle);
}

template <typename T, typename Value>
Result Give(T* out, Value value) {
  *out = static_cast<T>(value);
  return As(stand_in::kOk);
}

template <typename T, typename Handle>
T& Object(Handle handle) {
  return *reinterpret_cast<T*>(handle);
}

template <typename T, typename Handle>
Result Create(Handle* handle, const T& object = {}) {
  return Give(handle, reinterpret_cast<Handle>(new T(object)));
}

template <typename T, typename Handle>
Result Destroy(Handle handle) {
  delete &Object<T>(handle);
  return As(stand_in::kOk);
}

template <typename Event>
Result Elapsed(float* milliseconds, Event start, Event end) {
  const std::chrono::duration<float, std::milli> time =
      Object<Time>(end) - Object<Time>(start);
  return Give(milliseconds, time.count());
}

inline Result BeginCapture(void* stream) {
  return Give(&Object<Queue>(stream).capturing, true);
}

template <typename Graph>
Result EndCapture(void* stream, Graph* graph) {
  static_cast<void>(Create(graph, Object<Queue>(stream)));
  return Give(&Object<Queue>(stream), Queue());
}

inline Result Replay(void* graph, void* stream) {
  for (const auto& work : Object<Queue>(graph).work) {
    stand_in::Submit(stream, work);
  }
  return As(stand_in::kOk);
}

#endif  // TESTS_STAND_IN_HANDLES_H_
