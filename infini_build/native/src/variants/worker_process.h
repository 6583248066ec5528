// Starts one worker, talks to it over a socket, and stops it.
#ifndef INFINI_JIT_SRC_VARIANTS_WORKER_PROCESS_H_
#define INFINI_JIT_SRC_VARIANTS_WORKER_PROCESS_H_

#include <sys/stat.h>
#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/posix.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

// A file that stays open between launches. In that time, the program may close
// the descriptor, as a daemon does, and may then get the same number for a file
// of its own.
class KeptFile {
 public:
  KeptFile() = default;
  KeptFile(const KeptFile&) = delete;
  KeptFile& operator=(const KeptFile&) = delete;
  ~KeptFile() { Checked(); }

  void Keep(File file) {
    file_ = std::move(file);
    if (file_.valid()) fstat(file_.get(), &kept_);
  }

  // The result is not valid if the descriptor has stopped referring to our
  // file.
  const File& Checked() {
    struct stat now{};
    if (file_.valid() &&
        (fstat(file_.get(), &now) != 0 || now.st_dev != kept_.st_dev ||
         now.st_ino != kept_.st_ino)) {
      file_.Release();
    }
    return file_;
  }

 private:
  File file_;
  struct stat kept_{};
};

// The worker is not a child of the program, so the program's wait() never sees
// it.
class WorkerProcess {
 public:
  using Clock = std::chrono::steady_clock;

  struct Answer {
    std::string verdict;
    std::string text;
  };

  WorkerProcess() = default;
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { Stop(); }

  // Returns an errno value.
  int Start(std::string python, std::string_view archive,
            std::vector<std::string> environment);

  // Returns nullopt if no complete answer arrived in time.
  std::optional<Answer> Exchange(std::initializer_list<std::string_view> frames,
                                 Clock::time_point deadline);

  // Returns when the worker has exited. It is safe to call in a signal handler.
  void Stop();

  std::string Printed() { return output_.Checked().ReadAll(); }

 private:
  // Returns the socket when it is ready, or -1.
  int Wait(std::int16_t events);
  bool Send(std::string_view data);
  bool Receive(std::string* frame);
  // Returns the result of recv, or -1 at the deadline.
  ssize_t ReceiveSome(char* buffer, std::size_t size);

  pid_t host_ = 0;  // After fork, the worker still belongs to the parent.
  pid_t pid_ = 0;
  Clock::time_point deadline_;
  KeptFile socket_;
  KeptFile output_;
  std::string inbox_;
};

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_WORKER_PROCESS_H_
