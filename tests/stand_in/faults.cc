// A stand-in for a failing file system, to be loaded with LD_PRELOAD. It
// affects only paths under FAULT_DIRECTORY. The variable FAULT names the
// failure: full, read-only, stale or busy. If FAULT is a number N, the process
// is killed at its Nth change under that directory.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace {

bool Fails(const char* path, const char* fault, int error) {
  const char* directory = std::getenv("FAULT_DIRECTORY");
  const char* wanted = std::getenv("FAULT");
  if (std::strncmp(path, directory, std::strlen(directory)) != 0) return false;
  static int changes = 0;
  if (error != ESTALE && ++changes == std::atoi(wanted)) std::raise(SIGKILL);
  if (std::strcmp(wanted, fault) != 0) return false;
  errno = error;
  return true;
}

bool Fails(int descriptor, const char* fault, int error) {
  char link[64];
  char path[PATH_MAX] = {};
  std::snprintf(link, sizeof(link), "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof(path) - 1) > 0 &&
         Fails(path, fault, error);
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);
  va_end(rest);
  if ((flags & O_ACCMODE) != O_RDONLY && Fails(path, "read-only", EROFS))
    return -1;
  return REAL(open)(path, flags, mode);
}

// The disk fills up in the middle of a write.
ssize_t write(int descriptor, const void* data, size_t size) {
  static bool room = true;
  if (!Fails(descriptor, "full", ENOSPC))
    return REAL(write)(descriptor, data, size);
  room = !room;
  return room ? -1 : REAL(write)(descriptor, data, size / 2);
}

ssize_t pread(int descriptor, void* data, size_t size, off_t at) {
  return Fails(descriptor, "stale", ESTALE)
             ? -1
             : REAL(pread)(descriptor, data, size, at);
}

int rename(const char* from, const char* to) noexcept {
  return Fails(to, "busy", EBUSY) ? -1 : REAL(rename)(from, to);
}

int unlink(const char* path) noexcept {
  return Fails(path, "busy", EBUSY) ? -1 : REAL(unlink)(path);
}

}  // extern "C"
