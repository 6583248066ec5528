// musaGraphInstantiate has three parameters in newer toolkits, and five in
// older toolkits. Each function here exists only if its call compiles.
#ifndef INFINI_RT_MOORE_SUPPORT_H_
#define INFINI_RT_MOORE_SUPPORT_H_

#include <musa_runtime.h>

namespace infini::rt::support::moore {

template <typename Exec>
auto Instantiate(Exec* exec, musaGraph_t graph, int /*preferred*/)
    -> decltype(musaGraphInstantiate(exec, graph, 0)) {
  return musaGraphInstantiate(exec, graph, 0);
}

template <typename Exec>
auto Instantiate(Exec* exec, musaGraph_t graph, char /*otherwise*/)
    -> decltype(musaGraphInstantiate(exec, graph, nullptr, nullptr, 0)) {
  return musaGraphInstantiate(exec, graph, nullptr, nullptr, 0);
}

}  // namespace infini::rt::support::moore

#endif  // INFINI_RT_MOORE_SUPPORT_H_
