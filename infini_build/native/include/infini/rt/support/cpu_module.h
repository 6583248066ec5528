// Loads a shared object from memory.
#ifndef INFINI_RT_SUPPORT_CPU_MODULE_H_
#define INFINI_RT_SUPPORT_CPU_MODULE_H_

#include <dlfcn.h>
#include <infini/rt/support/cpu_stream.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace infini::rt::support {

struct CpuModule;  // A handle from dlopen.

// Returns the size of a 64-bit ELF file, which ends with its section table.
// Returns 0 for any other data. The offsets are written as numbers, because
// <elf.h> defines thousands of macros.
inline std::size_t ElfSize(const char* image) {
  if (std::strncmp(image, "\177ELF\2", 5) != 0) return 0;
  std::uint64_t table = 0;
  std::uint16_t entry_size = 0;
  std::uint16_t entries = 0;
  std::memcpy(&table, image + 0x28, sizeof(table));
  std::memcpy(&entry_size, image + 0x3A, sizeof(entry_size));
  std::memcpy(&entries, image + 0x3C, sizeof(entries));
  return table + (std::size_t{entry_size} * entries);
}

// Creates a file in memory, so that a read-only or noexec /tmp causes no
// failure. On failure, returns -1 and sets errno.
inline int CreateMemoryFile(const char* data, std::size_t size) {
  constexpr unsigned kCloseOnExec = 1;
  const auto file =
      static_cast<int>(syscall(SYS_memfd_create, "infini-rt", kCloseOnExec));
  while (file >= 0 && size > 0) {
    const ssize_t written = write(file, data, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) {
      close(file);
      return -1;
    }
    data += written;
    size -= static_cast<std::size_t>(written);
  }
  return file;
}

inline CpuError LoadCpuModule(CpuModule** module, const char* image) {
  const std::size_t size = ElfSize(image);
  if (size == 0) return kCpuErrorInvalidImage;
  const int file = CreateMemoryFile(image, size);
  if (file < 0) return kCpuErrorOperatingSystem;

  const CpuError error = Allocating([&] {
    struct stat status{};
    char process[16] = {};
    if (fstat(file, &status) != 0 ||
        readlink("/proc/self", process, sizeof(process) - 1) < 0) {
      return kCpuErrorOperatingSystem;
    }
    // A debugger also opens this path, in its own process. The path must not
    // exist there, because the debugger would wait forever if it opened one of
    // its own pipes.
    std::string path = std::string("/proc/self/task/") + process + "/fd";
    // If dlopen has seen a path before, it returns the library that it loaded
    // then. File descriptors are reused, so the path also encodes the inode.
    for (auto inode = status.st_ino; inode != 0; inode >>= 1) {
      path += (inode & 1) != 0 ? "/." : "//";
    }
    path += '/' + std::to_string(file);
    *module =
        static_cast<CpuModule*>(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    return *module != nullptr ? kCpuSuccess : kCpuErrorInvalidImage;
  });
  close(file);
  return error;
}

}  // namespace infini::rt::support

#endif  // INFINI_RT_SUPPORT_CPU_MODULE_H_
