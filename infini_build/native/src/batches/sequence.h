// A sequence of operations, as graphs whose arguments and grids can change.
#ifndef INFINI_JIT_SRC_BATCHES_SEQUENCE_H_
#define INFINI_JIT_SRC_BATCHES_SEQUENCE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "backends/graph_driver.h"
#include "batches/record.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

using Operations = std::vector<const Operation*>;

// Stops at the first record that fails.
const Failure* RunOneByOne(const std::uint64_t* begin, const std::uint64_t* end,
                           void* stream) noexcept;

class Sequence {
 public:
  // Launching a graph costs about as much as this many plain launches.
  static constexpr std::size_t kFewestNodes = 3;

  // `words` holds a record for each operation.
  Sequence(GraphMaker make, const Operations& operations,
           const std::uint64_t* words);

  std::size_t size() const { return operations_.size(); }

  bool Is(const Operations& operations) const {
    return operations == operations_;
  }

  // `words` holds records of the same operations.
  const Failure* Run(const std::uint64_t* words, void* stream) noexcept;

  // For the log.
  std::string Summary() const;

 private:
  // Consecutive records. `begin` and `end` are offsets in words.
  struct Part {
    std::size_t begin;
    std::size_t end;
    std::size_t records;
    std::unique_ptr<Graph> graph;  // If null, the records run one by one.
  };

  std::unique_ptr<Graph> MakeGraph(const Part& part) const;
  void Renew(Part& part) noexcept;
  bool Patch(const Part& part, const std::uint64_t* words);

  GraphMaker make_;
  Operations operations_;
  std::vector<std::uint64_t> words_;  // The records that are in the graphs.
  std::vector<Part> parts_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_BATCHES_SEQUENCE_H_
