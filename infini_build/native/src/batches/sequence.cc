#include "batches/sequence.h"

#include <infini/rt/support/thread_state.h>

#include <algorithm>
#include <new>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// `parameters` has room for kMostParameters.
GraphNode NodeOf(const Record& record, void** parameters) {
  static void* no_scratch = nullptr;
  record.PointAtParameters(parameters);
  std::fill_n(parameters + record.parameter_count, kMaxHiddenPointers,
              static_cast<void*>(&no_scratch));
  const Operation& operation = *record.operation;
  return {operation.function,     record.grid, operation.threads,
          operation.shared_bytes, parameters,  operation.overlaps};
}

}  // namespace

INFINI_JIT_WEAK const Failure* RunOneByOne(const std::uint64_t* begin,
                                           const std::uint64_t* end,
                                           void* stream) noexcept {
  while (begin != end) {
    const Record& record = Record::At(begin);
    if (const Failure* failure = record.operation->run(record, stream)) {
      return failure;
    }
    begin += record.words();
  }
  return nullptr;
}

INFINI_JIT_WEAK Sequence::Sequence(GraphMaker make,
                                   const Operations& operations,
                                   const std::uint64_t* words)
    : make_(make), operations_(operations) {
  // The device runs one graph while the host patches the next graph, so each
  // graph can be longer than the previous graph.
  constexpr std::size_t kGrowth = 4;
  std::size_t most = 64;
  std::size_t end = 0;
  bool extends = false;
  for (const Operation* operation : operations) {
    const bool is_node = operation->function != nullptr;
    if (extends && parts_.back().records == most) {
      extends = false;
      most *= kGrowth;
    }
    if (!extends || !is_node) parts_.push_back({end, end, 0, nullptr});
    extends = is_node;
    end += Record::At(words + end).words();
    parts_.back().end = end;
    ++parts_.back().records;
  }
  words_.assign(words, words + end);
  for (Part& part : parts_) {
    if (part.records >= kFewestNodes) part.graph = MakeGraph(part);
  }
}

INFINI_JIT_WEAK std::unique_ptr<Graph> Sequence::MakeGraph(
    const Part& part) const {
  std::unique_ptr<Graph> graph = make_();
  void* parameters[kMostParameters];
  for (std::size_t word = part.begin; word != part.end;) {
    const Record& record = Record::At(words_.data() + word);
    if (!graph->Append(NodeOf(record, parameters))) return nullptr;
    word += record.words();
  }
  return graph->Instantiate() ? std::move(graph) : nullptr;
}

INFINI_JIT_WEAK void Sequence::Renew(Part& part) noexcept {
  const rt::support::NoCancellation until_made;
  try {
    part.graph = MakeGraph(part);
  } catch (const std::bad_alloc&) {
    part.graph.reset();
  }
}

INFINI_JIT_WEAK bool Sequence::Patch(const Part& part,
                                     const std::uint64_t* words) {
  std::uint64_t* held = words_.data();
  const auto same = [&](std::size_t begin, std::size_t count) {
    return std::memcmp(held + begin, words + begin, count * 8) == 0;
  };
  if (same(part.begin, part.end - part.begin)) return true;
  void* parameters[kMostParameters];
  for (std::size_t word = part.begin, node = 0; word != part.end; ++node) {
    const Record& record = Record::At(words + word);
    const std::size_t count = record.words();
    if (!same(word, count)) {
      if (!part.graph->Patch(node, NodeOf(record, parameters))) return false;
      std::copy_n(words + word, count, held + word);
    }
    word += count;
  }
  return true;
}

INFINI_JIT_WEAK const Failure* Sequence::Run(const std::uint64_t* words,
                                             void* stream) noexcept {
  for (Part& part : parts_) {
    if (part.graph != nullptr && part.graph->NeedsRenewal()) Renew(part);
    // After a failed patch, the state of the node is unknown.
    if (part.graph != nullptr && !Patch(part, words)) part.graph.reset();
    if (part.graph != nullptr && part.graph->Launch(stream)) continue;
    // If the graph itself did not cause the failure, a plain launch reports the
    // real error.
    if (const Failure* failure =
            RunOneByOne(words + part.begin, words + part.end, stream)) {
      return failure;
    }
  }
  return nullptr;
}

INFINI_JIT_WEAK std::string Sequence::Summary() const {
  std::size_t graphs = 0;
  std::size_t nodes = 0;
  for (const Part& part : parts_) {
    if (part.graph == nullptr) continue;
    ++graphs;
    nodes += part.records;
  }
  return "remember a sequence: graphs " + std::to_string(graphs) + ", nodes " +
         std::to_string(nodes) + ", one by one " +
         std::to_string(size() - nodes);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
