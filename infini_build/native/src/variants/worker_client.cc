// The other side of this protocol is model/protocol.py.
#include "variants/worker_client.h"

#include <infini/rt/support/thread_state.h>

#include <algorithm>
#include <atomic>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime_tables.h"
#include "support/posix.h"
#include "variants/worker_process.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

using Clock = WorkerProcess::Clock;
using Outcome = WorkerReply::Outcome;

std::vector<std::string> WorkerEnvironment(const Settings& settings,
                                           const std::string& library_path) {
  // If two entries have the same name, the first entry is used.
  std::vector<std::string> entries(std::begin(kWorkerVariables),
                                   std::end(kWorkerVariables));
  entries.push_back(kDumpVariable + ('=' + settings.dump_directory));
  std::string libraries = library_path;
  constexpr std::string_view kLibraries = "LD_LIBRARY_PATH=";
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.rfind(kLibraries, 0) == 0) {
      if (!libraries.empty() && text != kLibraries) libraries += ':';
      libraries += text.substr(kLibraries.size());
    } else if (text.rfind("PYTHONHOME=", 0) != 0) {
      // PYTHONHOME is meant for a Python that the program embeds. It would
      // break the worker's Python.
      entries.emplace_back(text);
    }
  }
  if (!libraries.empty()) {
    entries.push_back(std::string(kLibraries) + libraries);
  }
  return entries;
}

// A worker is reused only for a request that has the same Python, working
// directory, CompileInfo::environment and environment variables.
using Recipe =
    std::tuple<std::string, std::string, std::string, std::vector<std::string>>;

class Worker {
 public:
  explicit Worker(Recipe recipe) : recipe_(std::move(recipe)) {}

  WorkerProcess& process() { return process_; }
  const Recipe& recipe() const { return recipe_; }
  bool has_kernel() const { return kernel_ != nullptr; }

  // Returns nullopt if the worker died or the time ran out.
  std::optional<WorkerReply> Ask(const CompileInfo& info,
                                 const std::string& target,
                                 const WorkerQuestion& question,
                                 Clock::time_point deadline) {
    deadline_ = deadline;
    if (kernel_ != &info || target_ != target) {
      if (std::exchange(kernel_, nullptr) != nullptr &&
          !Exchange({protocol::kClose, "", "", ""})) {
        return std::nullopt;
      }
      auto reply = Exchange({info.job, target});
      if (!reply || reply->outcome != Outcome::kAnswered) return reply;
      kernel_ = &info;
      target_ = target;
    }
    return Exchange(
        {question.verb, question.signature, question.key, question.ahead});
  }

  // Describes how the worker ended, with the end of its output.
  std::string Autopsy() {
    constexpr std::size_t kTail = 2000;
    process_.Stop();
    const std::string text =
        "ended without an answer" + (death_.empty() ? "" : " (" + death_ + ')');
    const std::string output = process_.Printed();
    if (output.empty()) return text + '.';
    return text + ". It printed:\n" +
           output.substr(output.size() - std::min(output.size(), kTail));
  }

  bool was_killed() const { return death_.rfind("signal", 0) == 0; }

 private:
  std::optional<WorkerReply> Exchange(
      std::initializer_list<std::string_view> frames) {
    const auto answer = process_.Exchange(frames, deadline_);
    if (!answer) return std::nullopt;
    const std::string& verdict = answer->verdict;
    if (verdict == protocol::kDied) {
      death_ = answer->text;
      return std::nullopt;
    }
    return WorkerReply{verdict == protocol::kOk ? Outcome::kAnswered
                       : verdict == protocol::kUnavailable
                           ? Outcome::kUnavailable
                       : verdict == protocol::kTrouble ? Outcome::kTrouble
                       : verdict == protocol::kUnfit   ? Outcome::kUnfit
                       : verdict == protocol::kFailed  ? Outcome::kFailed
                                                       : Outcome::kBroken,
                       answer->text};
  }

  Recipe recipe_;
  WorkerProcess process_;
  const CompileInfo* kernel_ = nullptr;
  std::string target_;
  std::string death_;
  Clock::time_point deadline_;
};

// One idle worker is kept, because importing Triton takes longer than most
// compiles. An idle worker exits by itself after some time.
std::atomic<Worker*> idle_worker{nullptr};

// Frees no memory, because a signal handler that interrupted malloc may have
// called exit.
__attribute__((destructor)) void StopIdleWorker() {
  Worker* worker = idle_worker.exchange(nullptr);
  if (worker == nullptr) return;
  const rt::support::NoCancellation until_stopped;
  worker->process().Stop();
  idle_worker = worker;
}

}  // namespace

INFINI_JIT_WEAK void FreeIdleWorker() { delete idle_worker.exchange(nullptr); }

INFINI_JIT_WEAK std::string WhyNoCompiler(const KernelInfo& kernel,
                                          const Settings& settings) {
  if (kernel.compile == nullptr) return "the launcher was built with NO_JIT.";
  return settings.compile ? "" : "INFINI_JIT_COMPILE is 0.";
}

INFINI_JIT_WEAK WorkerReply AskWorker(const CompileInfo& info,
                                      const Settings& settings,
                                      const std::string& target,
                                      const WorkerQuestion& question) {
  std::string python = settings.python;
  if (python.empty()) {
    python = access(info.python, X_OK) == 0 ? info.python : "python3";
  }
  const std::string fix =
      "\n  Set INFINI_JIT_PYTHON to a Python that has the Triton that the "
      "program was built with.";
  const auto environment = WorkerEnvironment(settings, info.library_path);
  const Recipe recipe{python, WorkingDirectory(), info.environment,
                      environment};
  const auto deadline = Clock::now() + settings.compile_timeout;

  std::optional<WorkerReply> reply;
  std::unique_ptr<Worker> worker(idle_worker.exchange(nullptr));
  if (worker != nullptr && worker->recipe() == recipe) {
    reply = worker->Ask(info, target, question, deadline);
  }
  // An idle worker may have just exited by itself. So if it did not answer, a
  // new worker is started.
  if (!reply && Clock::now() < deadline) {
    worker = std::make_unique<Worker>(recipe);
    if (const int error =
            worker->process().Start(python, info.worker, environment)) {
      const std::string text =
          "cannot start " + python + ": " + ErrorText(error) + '.';
      if (IsShortage(error)) return {Outcome::kShortage, text};
      return {Outcome::kUnavailable, text + fix};
    }
    reply = worker->Ask(info, target, question, deadline);
  }
  if (reply) {
    // A worker that had a failure is not reused, because it may still have the
    // cause, such as a resource limit.
    if (worker->has_kernel() && reply->outcome != Outcome::kTrouble &&
        reply->outcome != Outcome::kBroken) {
      delete idle_worker.exchange(worker.release());
    }
    return *reply;
  }
  if (Clock::now() >= deadline) {
    return {Outcome::kBroken,
            "the compile was stopped after " +
                std::to_string(settings.compile_timeout.count()) +
                " seconds. INFINI_JIT_COMPILE_TIMEOUT sets that limit."};
  }
  const std::string end = worker->Autopsy();
  if (worker->has_kernel()) {
    return {Outcome::kBroken, "the compiler (" + python + ") " + end};
  }
  if (worker->was_killed()) return {Outcome::kTrouble, python + ' ' + end};
  return {Outcome::kUnavailable, python + ' ' + end + fix};
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
