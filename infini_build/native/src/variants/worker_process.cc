#include "variants/worker_process.h"

#include <infini/rt/support/cpu_cores.h>
#include <infini/rt/support/cpu_module.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "support/text.h"

// __clone is glibc's second name for clone. It is used because the thread
// sanitizer treats each call of clone as a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __clone(int (*run)(void*), void* stack, int flags, void* data,
                       ...);

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

constexpr int kArchiveDescriptor = 3;
// The headers of old Linux kernels do not define PR_GET_CHILD_SUBREAPER.
constexpr int kGetChildSubreaper = 37;

// Moves a descriptor above the numbers that the worker's files will use.
File AboveWorkersFiles(int descriptor) {
  return File::MovedUp(descriptor, kArchiveDescriptor + 1);
}

bool Transient() { return errno == EINTR || errno == EAGAIN; }

struct Spawned {
  int error;
  pid_t pid;
};

struct SpawnJob {
  int socket;
  char* const* arguments;
  char* const* environment;
  cpu_set_t cores = rt::support::ProcessCores();
  posix_spawn_file_actions_t files{};
  posix_spawnattr_t attributes{};
};

// The result is sent through the socket, because an emulator gives the child a
// copy of our memory instead of sharing it.
int Spawn(void* data) {
  const SpawnJob& job = *static_cast<const SpawnJob*>(data);
  sched_setaffinity(0, sizeof(job.cores), &job.cores);
  Spawned spawned{};
  spawned.error = posix_spawnp(&spawned.pid, job.arguments[0], &job.files,
                               &job.attributes, job.arguments, job.environment);
  send(job.socket, &spawned, sizeof(spawned), MSG_NOSIGNAL);
  return 0;
}

// A child process starts the worker and exits immediately. The child shares our
// memory, so it starts just as fast in a large program. The child has no exit
// signal, so the program gets no SIGCHLD and does not see the child in wait().
// Returns an errno value. If that is 0, a Spawned can be read from the other
// end of the socket.
int SpawnOrphan(SpawnJob job, const File& output, const File& archive) {
  std::vector<std::max_align_t> stack(8192);
  void* const top = stack.data() + stack.size();
  posix_spawn_file_actions_init(&job.files);
  posix_spawn_file_actions_adddup2(&job.files, job.socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&job.files, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&job.files, output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&job.files, archive.get(),
                                   kArchiveDescriptor);
  // The worker gets its own process group, and does not inherit the program's
  // signal settings.
  posix_spawnattr_init(&job.attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&job.attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&job.attributes, &signals);
  // Without the last flag, glibc before 2.24 copies the program's page tables.
  posix_spawnattr_setflags(&job.attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                               POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_USEVFORK);

  const NoSignals until_reaped;
  pid_t child = __clone(Spawn, top, CLONE_VM | CLONE_VFORK, &job);
  // QEMU requires the exit signal.
  if (child < 0 && errno == EINVAL) {
    child = __clone(Spawn, top, CLONE_VM | CLONE_VFORK | SIGCHLD, &job);
  }
  const int error = child < 0 ? errno : 0;
  if (error == 0) waitpid(child, nullptr, __WALL);
  posix_spawnattr_destroy(&job.attributes);
  posix_spawn_file_actions_destroy(&job.files);
  return error;
}

}  // namespace

INFINI_JIT_WEAK int WorkerProcess::Start(std::string python,
                                         std::string_view archive,
                                         std::vector<std::string> environment) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return errno;
  }
  socket_.Keep(AboveWorkersFiles(ends[0]));
  const File theirs = AboveWorkersFiles(ends[1]);
  const File code = AboveWorkersFiles(
      rt::support::CreateMemoryFile(archive.data(), archive.size()));
  output_.Keep(AboveWorkersFiles(rt::support::CreateMemoryFile("", 0)));
  const File& ours = socket_.Checked();
  const File& output = output_.Checked();
  if (!ours.valid() || !theirs.valid() || !code.valid() || !output.valid()) {
    return errno;
  }

  std::string script = "/proc/self/fd/" + std::to_string(kArchiveDescriptor);
  char* arguments[] = {python.data(), script.data(), nullptr};
  std::vector<char*> entries;
  entries.reserve(environment.size() + 1);
  for (std::string& entry : environment) entries.push_back(entry.data());
  entries.push_back(nullptr);
  const SpawnJob job{theirs.get(), arguments, entries.data()};
  if (const int error = SpawnOrphan(job, output, code)) return error;
  // The error stays EAGAIN if the child was killed before it could send the
  // result.
  Spawned spawned{EAGAIN, 0};
  recv(ours.get(), &spawned, sizeof(spawned), MSG_DONTWAIT);
  host_ = getpid();
  pid_ = spawned.error == 0 ? spawned.pid : 0;
  return spawned.error;
}

INFINI_JIT_WEAK std::optional<WorkerProcess::Answer> WorkerProcess::Exchange(
    std::initializer_list<std::string_view> frames,
    Clock::time_point deadline) {
  if (pid_ == 0 || host_ != getpid()) return std::nullopt;
  deadline_ = deadline;
  std::string request;
  for (const std::string_view frame : frames) {
    request.append(std::to_string(frame.size())).append("\n").append(frame);
  }
  // A failure to send is ignored, because a worker that has exited may have
  // sent the reason first.
  static_cast<void>(Send(request));
  Answer answer;
  if (!Receive(&answer.verdict) || !Receive(&answer.text)) return std::nullopt;
  return answer;
}

INFINI_JIT_WEAK void WorkerProcess::Stop() {
  const pid_t pid = std::exchange(pid_, 0);
  const File& socket = socket_.Checked();
  if (pid == 0 || host_ != getpid() || !socket.valid()) return;
  // The worker cleans up, and closes its end of the socket last.
  shutdown(socket.get(), SHUT_WR);
  deadline_ = Clock::now() + std::chrono::seconds(2);
  char unread[256];
  while (ReceiveSome(unread, sizeof(unread)) > 0) continue;
  // While the worker's end of the socket is open, its process id cannot belong
  // to another process.
  if (Clock::now() >= deadline_) kill(-pid, SIGKILL);

  // If the program is process 1 or a subreaper, the orphaned worker becomes its
  // child. The program may have reaped the worker already, so the wait has a
  // limit.
  int subreaper = 0;
  prctl(kGetChildSubreaper, &subreaper);
  if (host_ != 1 && subreaper == 0) return;
  for (int turn = 0; turn < 200 && waitpid(-pid, nullptr, WNOHANG) == 0;
       ++turn) {
    poll(nullptr, 0, 1);
  }
}

INFINI_JIT_WEAK int WorkerProcess::Wait(std::int16_t events) {
  constexpr int kPatience = 200;
  while (Clock::now() < deadline_) {
    pollfd request{socket_.Checked().get(), events, 0};
    if (request.fd < 0 || poll(&request, 1, kPatience) > 0) return request.fd;
  }
  return -1;
}

INFINI_JIT_WEAK bool WorkerProcess::Send(std::string_view data) {
  while (!data.empty()) {
    const int socket = Wait(POLLOUT);
    if (socket < 0) return false;
    const ssize_t sent =
        send(socket, data.data(), data.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !Transient()) return false;
    if (sent > 0) data.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

INFINI_JIT_WEAK ssize_t WorkerProcess::ReceiveSome(char* buffer,
                                                   std::size_t size) {
  for (;;) {
    const int socket = Wait(POLLIN);
    if (socket < 0) return -1;
    const ssize_t count = recv(socket, buffer, size, MSG_DONTWAIT);
    if (count >= 0 || !Transient()) return count;
  }
}

INFINI_JIT_WEAK bool WorkerProcess::Receive(std::string* frame) {
  for (;;) {
    if (const std::size_t line = inbox_.find('\n'); line != std::string::npos) {
      const auto size = ParseNumber<std::size_t>({inbox_.data(), line});
      if (!size) return false;
      if (inbox_.size() - line > *size) {
        *frame = inbox_.substr(line + 1, *size);
        inbox_.erase(0, line + 1 + *size);
        return true;
      }
    }
    char buffer[16384];
    const ssize_t count = ReceiveSome(buffer, sizeof(buffer));
    if (count <= 0) return false;
    inbox_.append(buffer, static_cast<std::size_t>(count));
  }
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
