// The other side of this protocol is worker/protocol.py.
#include "worker.h"

#include <fcntl.h>
#include <infini/rt/support/cpu_module.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <initializer_list>
#include <string_view>
#include <thread>
#include <vector>

#include "posix.h"

namespace infini::jit::detail {
namespace {

using Clock = std::chrono::steady_clock;
using Outcome = WorkerReply::Outcome;

constexpr int kArchiveDescriptor = 3;

// Clear of the numbers that the child's files will take. A host that has closed
// its standard streams would otherwise hand those out.
File MovedUp(int descriptor) {
  const File original(descriptor);
  if (!original.valid()) return File();
  return File(fcntl(descriptor, F_DUPFD_CLOEXEC, kArchiveDescriptor + 1));
}

std::vector<std::string> WorkerEnvironment(const std::string& library_path) {
  std::vector<std::string> entries;
  std::string libraries = library_path;
  constexpr std::string_view kLibraries = "LD_LIBRARY_PATH=";
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.rfind(kLibraries, 0) == 0) {
      if (!libraries.empty() && text != kLibraries) libraries += ':';
      libraries += text.substr(kLibraries.size());
    } else if (text.rfind("PYTHONHOME=", 0) != 0) {
      // PYTHONHOME is for a Python that the host embeds, and would break ours.
      entries.emplace_back(text);
    }
  }
  if (!libraries.empty())
    entries.push_back(std::string(kLibraries) + libraries);
  return entries;
}

class WorkerProcess {
 public:
  explicit WorkerProcess(Clock::time_point deadline) : deadline_(deadline) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { Stop(); }

  // Gives an errno value.
  int Start(std::string python, const CompileInfo& info) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      return errno;
    socket_ = MovedUp(ends[0]);
    const File theirs = MovedUp(ends[1]);
    const std::string_view code = info.worker();
    const File archive =
        MovedUp(rt::support::CreateMemoryFile(code.data(), code.size()));
    output_ = MovedUp(rt::support::CreateMemoryFile("", 0));
    if (!socket_.valid() || !theirs.valid() || !archive.valid() ||
        !output_.valid()) {
      return errno;
    }

    std::string script = "/proc/self/fd/" + std::to_string(kArchiveDescriptor);
    char* arguments[] = {python.data(), script.data(), nullptr};
    std::vector<std::string> entries = WorkerEnvironment(info.library_path);
    std::vector<char*> environment;
    environment.reserve(entries.size() + 1);
    for (std::string& entry : entries) environment.push_back(entry.data());
    environment.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output_.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output_.get(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, archive.get(), kArchiveDescriptor);
    // Its own process group, and none of the host's choices about signals.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
                                              POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawnp(&pid_, python.c_str(), &files, &attributes,
                                   arguments, environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) pid_ = 0;
    return error;
  }

  // kDied, with no text, if no whole answer came in time.
  WorkerReply Ask(std::initializer_list<std::string_view> frames) {
    std::string request;
    for (const std::string_view frame : frames) {
      request.append(std::to_string(frame.size())).append("\n").append(frame);
    }
    std::string verdict;
    std::string text;
    if (!Send(request) || !Receive(&verdict) || !Receive(&text)) {
      return {Outcome::kDied, ""};
    }
    return {verdict == "ok"            ? Outcome::kCompiled
            : verdict == "unavailable" ? Outcome::kUnavailable
                                       : Outcome::kFailed,
            text};
  }

  bool timed_out() const { return Clock::now() >= deadline_; }

  // How it ended, and the last that it printed.
  std::string Autopsy() {
    constexpr std::size_t kTail = 2000;
    const int status = Stop();
    std::string text = "ended without an answer";
    if (WIFSIGNALED(status))
      text += " (signal " + std::to_string(WTERMSIG(status)) + ')';
    const std::string output = output_.ReadAll();
    if (output.empty()) return text + '.';
    return text + ". It printed:\n" +
           output.substr(output.size() - std::min(output.size(), kTail));
  }

 private:
  bool Wait(std::int16_t events) const {
    if (!socket_.valid()) return false;
    constexpr int kPatience = 200;
    pollfd request{socket_.get(), events, 0};
    while (!timed_out()) {
      if (poll(&request, 1, kPatience) > 0) return true;
    }
    return false;
  }

  static bool Transient() { return errno == EINTR || errno == EAGAIN; }

  bool Send(std::string_view data) const {
    while (!data.empty() && Wait(POLLOUT)) {
      const ssize_t sent = send(socket_.get(), data.data(), data.size(),
                                MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && !Transient()) return false;
      if (sent > 0) data.remove_prefix(static_cast<std::size_t>(sent));
    }
    return data.empty();
  }

  bool Receive(std::string* frame) {
    for (;;) {
      if (const std::size_t line = inbox_.find('\n');
          line != std::string::npos) {
        std::size_t size = 0;
        const char* end = inbox_.data() + line;
        if (std::from_chars(inbox_.data(), end, size).ptr != end) return false;
        if (inbox_.size() - line > size) {
          *frame = inbox_.substr(line + 1, size);
          inbox_.erase(0, line + 1 + size);
          return true;
        }
      }
      char buffer[16384];
      if (!Wait(POLLIN)) return false;
      const ssize_t count =
          recv(socket_.get(), buffer, sizeof(buffer), MSG_DONTWAIT);
      if (count == 0 || (count < 0 && !Transient())) return false;
      if (count > 0) inbox_.append(buffer, static_cast<std::size_t>(count));
    }
  }

  // The worker tidies up and leaves when its socket closes. Gives its status,
  // or 0 in a host that ignores SIGCHLD.
  int Stop() {
    if (pid_ == 0) return 0;
    shutdown(socket_.get(), SHUT_RDWR);
    const auto patience = Clock::now() + std::chrono::seconds(2);
    int status = 0;
    while (waitpid(pid_, &status, WNOHANG) == 0) {
      if (Clock::now() > patience) kill(-pid_, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    pid_ = 0;
    return status;
  }

  Clock::time_point deadline_;
  pid_t pid_ = 0;
  File socket_;
  File output_;
  std::string inbox_;
};

}  // namespace

WorkerReply RunWorker(const CompileInfo& info, const Settings& settings,
                      const std::string& target, const std::string& signature,
                      const std::string& key) {
  std::string python = settings.python;
  if (python.empty())
    python = access(info.python, X_OK) == 0 ? info.python : "python3";
  const std::string fix =
      "\n  Set INFINI_JIT_PYTHON to a Python that has the build's Triton.";

  WorkerProcess worker(Clock::now() + settings.compile_timeout);
  if (const int error = worker.Start(python, info)) {
    return {Outcome::kUnavailable,
            "cannot start " + python + ": " + ErrorText(error) + '.' + fix};
  }
  WorkerReply reply = worker.Ask({info.job, target});
  const bool started = reply.outcome == Outcome::kCompiled;
  if (started) reply = worker.Ask({"compile", signature, key});
  if (reply.outcome != Outcome::kDied) return reply;
  if (worker.timed_out()) {
    return {Outcome::kFailed,
            "the compile was stopped after " +
                std::to_string(settings.compile_timeout.count()) +
                " seconds. INFINI_JIT_COMPILE_TIMEOUT sets that limit."};
  }
  if (!started)
    return {Outcome::kUnavailable, python + ' ' + worker.Autopsy() + fix};
  return {Outcome::kDied, "the compiler (" + python + ") " + worker.Autopsy()};
}

}  // namespace infini::jit::detail
