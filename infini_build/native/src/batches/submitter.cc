#include "batches/submitter.h"

#include <infini/rt/support/thread_state.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "batches/record.h"
#include "batches/sequence.h"
#include "support/failure.h"
#include "support/log.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

constexpr const char* kBatchName = "Batch::Submit";

class Submitter : public BatchEngine {
 public:
  Submitter(const Backend& backend, const Settings& settings)
      : BatchEngine{Submit, Release},
        backend_(backend),
        graphs_(settings.graphs.value_or(backend.GraphsAreFaster())
                    ? backend.Graphs()
                    : nullptr),
        log_(settings.log) {}

 private:
  static constexpr std::size_t kMostSequences = 64;
  static constexpr std::size_t kMostOperations = 32768;
  // Making a graph costs as much as many submits. So a sequence is evicted only
  // after it has been unused for this many submits. Otherwise, a program with
  // many sequences would make graphs all the time.
  static constexpr std::uint64_t kIdleSubmits = 1024;

  static void Release(BatchEngine* engine) noexcept {
    const rt::support::NoCancellation until_released;
    delete static_cast<Submitter*>(engine);
  }

  static const Failure* Submit(BatchState& batch, void* stream) noexcept {
    auto& self = static_cast<Submitter&>(*batch.engine);
    Sequence* sequence = nullptr;
    const Failure* refusal = Named(kBatchName, [&] {
      Status status = self.CheckContext(batch);
      if (status.ok()) sequence = self.Recall(batch, stream);
      return status;
    });
    if (refusal != nullptr) return refusal;
    const std::size_t used = std::exchange(batch.used, 0);
    batch.launches = 0;
    return sequence != nullptr
               ? sequence->Run(batch.words, stream)
               : RunOneByOne(batch.words, batch.words + used, stream);
  }

  Status CheckContext(const BatchState& batch) const {
    std::uint64_t context = 0;
    Status status = backend_.CurrentOrBindContext(&context);
    if (!status.ok() || context == batch.context) return status;
    return {StatusCode::kInvalidArgument,
            "the batch's launches are for another device, not the current "
            "device, or their device has been reset. Make their device "
            "current, or call Clear on the batch."};
  }

  // Returns null if the batch's launches must run one by one.
  Sequence* Recall(const BatchState& batch, void* stream) {
    if (graphs_ == nullptr || batch.launches < Sequence::kFewestNodes ||
        batch.launches > kMostOperations || !backend_.TakesGraphs(stream)) {
      return nullptr;
    }
    ++submits_;
    operations_.clear();
    for (std::size_t word = 0; word < batch.used;) {
      const Record& record = Record::At(batch.words + word);
      operations_.push_back(record.operation);
      word += record.words();
    }
    const auto known = std::find_if(known_.begin(), known_.end(),
                                    [this](const Remembered& each) {
                                      return each.sequence.Is(operations_);
                                    });
    if (known != known_.end()) {
      known_.splice(known_.begin(), known_, known);
    } else if (WasSeen() && MakeRoom()) {
      const rt::support::NoCancellation until_made;
      known_.push_front({Sequence(graphs_, operations_, batch.words), 0});
      kept_operations_ += operations_.size();
      if (log_) Say(kBatchName, known_.front().sequence.Summary());
    } else {
      return nullptr;
    }
    known_.front().last_submit = submits_;
    return &known_.front().sequence;
  }

  // A hash collision is harmless. It only causes a graph to be made earlier.
  bool WasSeen() {
    std::uint64_t hash = 1;
    for (const Operation* operation : operations_) {
      hash =
          (hash ^ (hash >> 32) ^ reinterpret_cast<std::uintptr_t>(operation)) *
          0x9E3779B97F4A7C15;
    }
    if (std::find(seen_.begin(), seen_.end(), hash) != seen_.end()) return true;
    seen_[next_seen_++ % seen_.size()] = hash;
    return false;
  }

  bool MakeRoom() {
    while (known_.size() == kMostSequences ||
           kept_operations_ + operations_.size() > kMostOperations) {
      if (known_.empty() ||
          submits_ - known_.back().last_submit < kIdleSubmits) {
        return false;
      }
      kept_operations_ -= known_.back().sequence.size();
      known_.pop_back();
    }
    return true;
  }

  struct Remembered {
    Sequence sequence;
    std::uint64_t last_submit;
  };

  const Backend& backend_;
  const GraphMaker graphs_;  // Null if no graphs are made.
  const bool log_;
  std::uint64_t submits_ = 0;
  Operations operations_;        // Of the batch that is being submitted.
  std::list<Remembered> known_;  // The most recently used is first.
  std::size_t kept_operations_ = 0;
  std::array<std::uint64_t, 4 * kMostSequences> seen_{};
  std::size_t next_seen_ = 0;
};

}  // namespace

INFINI_JIT_WEAK BatchEngine* NewSubmitter(const Backend& backend,
                                          const Settings& settings) {
  return new Submitter(backend, settings);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
