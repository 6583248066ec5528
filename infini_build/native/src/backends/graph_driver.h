// What a batch needs from a device that has graphs.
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
};

// A chain of kernels, in the context that was current when it was made. A call
// that gives false has launched nothing.
class Graph {
 public:
  // A launch that is still running goes on.
  virtual ~Graph() = default;

  virtual bool Append(const GraphNode& node) = 0;
  virtual bool Instantiate() = 0;
  // It changes only the launches that come after it.
  virtual bool Patch(std::size_t number, const GraphNode& node) = 0;
  virtual bool Launch(void* stream) = 0;
};

class GraphDriver {
 public:
  virtual std::unique_ptr<Graph> NewGraph() const = 0;

 protected:
  ~GraphDriver() = default;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BACKENDS_GRAPH_DRIVER_H_
