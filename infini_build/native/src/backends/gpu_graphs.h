// Graphs, through CUDA's driver API or through HIP. The functions are looked up
// by name, because a toolkit's headers or libraries may not have them.
#ifndef INFINI_JIT_SRC_BACKENDS_GPU_GRAPHS_H_
#define INFINI_JIT_SRC_BACKENDS_GPU_GRAPHS_H_

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "backends/gpu_streams.h"
#include "backends/graph_driver.h"

namespace INFINI_JIT_ACCELERATOR {

// The first version of CUDA_KERNEL_NODE_PARAMS, which the functions without a
// version suffix expect.
struct CudaNode {
  static constexpr const char* kPrefix = "cuGraph";
  // With this macro, cuda.h also renames the function for a plain launch.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  static constexpr const char* kLaunch = "Launch_ptsz";
#else
  static constexpr const char* kLaunch = "Launch";
#endif

  explicit CudaNode(const GraphNode& node)
      : function(node.function),
        grid{node.grid[0], node.grid[1], node.grid[2]},
        block{node.threads, 1, 1},
        shared_bytes(node.shared_bytes),
        parameters(node.parameters) {}

  void* function;
  std::uint32_t grid[3];
  std::uint32_t block[3];
  std::uint32_t shared_bytes;
  void** parameters;
  void** extra = nullptr;
};

// hipKernelNodeParams.
struct HipNode {
  static constexpr const char* kPrefix = "hipGraph";
  static constexpr const char* kLaunch = "Launch";

  explicit HipNode(const GraphNode& node)
      : block{node.threads, 1, 1},
        function(node.function),
        grid{node.grid[0], node.grid[1], node.grid[2]},
        parameters(node.parameters),
        shared_bytes(node.shared_bytes) {}

  std::uint32_t block[3];
  void** extra = nullptr;
  void* function;
  std::uint32_t grid[3];
  void** parameters;
  std::uint32_t shared_bytes;
};

// CUgraphEdgeData, for the edge that leads to a dependent launch.
struct OverlappingEdge {
  std::uint8_t from_port = 1;  // CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC.
  std::uint8_t to_port = 0;
  std::uint8_t type = 1;  // CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.
  std::uint8_t reserved[5] = {};
};

// HIP's context lasts as long as the process.
struct HipContext {
  // For each node. Each patch takes device memory until the graph is destroyed.
  static constexpr std::size_t kMostPatches = 64;

  static bool IsAlive() { return true; }
};

template <typename Node>
struct GraphCalls {
  // `library` is for dlsym.
  explicit GraphCalls(void* library) {
    const auto find = [&](const char* name, auto* call) {
      void* address =
          dlsym(library, (Node::kPrefix + std::string(name)).c_str());
      *call = reinterpret_cast<std::decay_t<decltype(*call)>>(address);
      return address != nullptr;
    };
    complete = find("Create", &create) && find("AddKernelNode", &add) &&
               find("InstantiateWithFlags", &instantiate) &&
               find("ExecKernelNodeSetParams", &patch) &&
               find(Node::kLaunch, &launch) &&
               find("ExecDestroy", &destroy_executable) &&
               find("Destroy", &destroy);
    find("AddDependencies_v2", &add_edges);
  }

  bool complete = false;
  int (*create)(void** graph, unsigned flags) = nullptr;
  int (*add)(void** node, void* graph, void* const* after, std::size_t count,
             const Node* described) = nullptr;
  // Null before CUDA 12.3. A node then waits for the end of the previous node.
  int (*add_edges)(void* graph, void* const* from, void* const* to,
                   const OverlappingEdge* edges, std::size_t count) = nullptr;
  int (*instantiate)(void** executable, void* graph,
                     std::uint64_t flags) = nullptr;
  int (*patch)(void* executable, void* node, const Node* described) = nullptr;
  int (*launch)(void* executable, void* stream) = nullptr;
  int (*destroy_executable)(void* executable) = nullptr;
  int (*destroy)(void* graph) = nullptr;
};

// A `Context` is made with each graph, and says whether the graph still exists.
template <typename Node, typename Context>
class Chain final : public Graph {
 public:
  explicit Chain(const GraphCalls<Node>& calls) : calls_(calls) {
    if (!Done(calls_.create(&graph_, 0))) graph_ = nullptr;
  }
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() override {
    if (graph_ == nullptr || !context_.IsAlive()) return;
    const RelaxedCapture relaxed;
    if (executable_ != nullptr) Done(calls_.destroy_executable(executable_));
    Done(calls_.destroy(graph_));
  }

  bool Append(const GraphNode& node) override {
    const Node described(node);
    void* const last = nodes_.empty() ? nullptr : nodes_.back();
    const bool overlaps =
        last != nullptr && node.overlaps && calls_.add_edges != nullptr;
    const bool waits = last != nullptr && !overlaps;
    const OverlappingEdge edge;
    return graph_ != nullptr &&
           Done(calls_.add(&nodes_.emplace_back(), graph_,
                           waits ? &last : nullptr, waits ? 1 : 0,
                           &described)) &&
           (!overlaps ||
            Done(calls_.add_edges(graph_, &last, &nodes_.back(), &edge, 1)));
  }

  bool Instantiate() override {
    const RelaxedCapture relaxed;
    if (!Done(calls_.instantiate(&executable_, graph_, 0))) {
      executable_ = nullptr;
    }
    return executable_ != nullptr;
  }

  bool Patch(std::size_t number, const GraphNode& node) override {
    const Node described(node);
    ++patches_;
    return Done(calls_.patch(executable_, nodes_[number], &described));
  }

  bool NeedsRenewal() const override {
    return patches_ / nodes_.size() >= Context::kMostPatches;
  }

  bool Launch(void* stream) override {
    return Done(calls_.launch(executable_, stream));
  }

 private:
  // We work around a failure, so the program must not see the error later.
  // Only HIP stores such an error as the runtime's last error.
  static bool Done(int error) {
    if (error != 0 && !std::is_same_v<Node, CudaNode>) {
      static_cast<void>(RuntimeApi::GetLastError());
    }
    return error == 0;
  }

  const GraphCalls<Node>& calls_;
  Context context_;
  void* graph_ = nullptr;  // The graph owns the nodes, which Patch needs.
  void* executable_ = nullptr;
  std::vector<void*> nodes_;
  std::size_t patches_ = 0;
};

// Returns null if `library` does not have all of the functions.
template <typename Node, typename Context>
GraphMaker GpuGraphs(void* library) {
  static const GraphCalls<Node> kCalls(library);
  if (!kCalls.complete) return nullptr;
  return []() -> std::unique_ptr<Graph> {
    return std::make_unique<Chain<Node, Context>>(kCalls);
  };
}

}  // namespace INFINI_JIT_ACCELERATOR

#endif  // INFINI_JIT_SRC_BACKENDS_GPU_GRAPHS_H_
