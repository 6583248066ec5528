// The operations that a batch needs from a device that has graphs.
#ifndef INFINI_JIT_SRC_BACKENDS_GRAPH_DRIVER_H_
#define INFINI_JIT_SRC_BACKENDS_GRAPH_DRIVER_H_

#include <cstddef>
#include <cstdint>
#include <memory>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

struct GraphNode {
  void* function;
  const std::uint32_t* grid;
  std::uint32_t threads;
  std::uint32_t shared_bytes;
  void** parameters;
  bool overlaps;  // It may start before the previous node has ended.
};

// A chain of kernels. The graph belongs to the context that was current when
// the graph was made. A function that returns false has launched nothing.
class Graph {
 public:
  // A launch that is still running continues.
  virtual ~Graph() = default;

  virtual bool Append(const GraphNode& node) = 0;
  virtual bool Instantiate() = 0;
  // A patch affects only later launches of the graph.
  virtual bool Patch(std::size_t number, const GraphNode& node) = 0;
  // True if the graph should be replaced, to free what its patches have used.
  virtual bool NeedsRenewal() const = 0;
  virtual bool Launch(void* stream) = 0;
};

using GraphMaker = std::unique_ptr<Graph> (*)();

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_GRAPH_DRIVER_H_
