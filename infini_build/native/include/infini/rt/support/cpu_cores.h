// Finds the cores and the CPU time that this process may use.
#ifndef INFINI_RT_SUPPORT_CPU_CORES_H_
#define INFINI_RT_SUPPORT_CPU_CORES_H_

#include <infini/rt/support/version.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#pragma GCC visibility push(hidden)
namespace infini::rt::support {
inline namespace INFINI_RT_SUPPORT_VERSION {

// `thread` is 0 for the calling thread.
inline void AddCoresOf(pid_t thread, cpu_set_t* cores) {
  cpu_set_t more;
  if (sched_getaffinity(thread, sizeof(more), &more) == 0) {
    CPU_OR(cores, cores, &more);
  }
}

// The calling thread may be pinned to one core, so the main thread's cores are
// included too.
inline cpu_set_t ProcessCores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  AddCoresOf(0, &cores);
  AddCoresOf(getpid(), &cores);
  return cores;
}

// Reads the numbers at the start of a control group's file, and returns how
// many it read.
inline int ReadCgroupFile(const char* mount, const char* group,
                          const char* name, std::int64_t* numbers) {
  char text[PATH_MAX];
  const int length =
      std::snprintf(text, sizeof(text), "%s%s/%s", mount, group, name);
  std::FILE* file = length < PATH_MAX ? std::fopen(text, "re") : nullptr;
  if (file == nullptr) return 0;
  int count = 0;
  for (char* next = std::fgets(text, sizeof(text), file);
       next != nullptr && count < 2; ++count) {
    const std::int64_t number = std::strtoll(next, &next, 10);
    if (number <= 0) break;
    numbers[count] = number;
  }
  static_cast<void>(std::fclose(file));
  return count;
}

// One group's quota of CPU time, in cores, for either version of cgroups.
inline std::int64_t QuotaOf(const char* group) {
  std::int64_t times[3] = {};
  const char* first = "/sys/fs/cgroup/cpu";
  const bool limited =
      ReadCgroupFile("/sys/fs/cgroup", group, "cpu.max", times) == 2 ||
      (ReadCgroupFile(first, group, "cpu.cfs_quota_us", times) == 1 &&
       ReadCgroupFile(first, group, "cpu.cfs_period_us", times + 1) == 1);
  return limited ? 1 + ((times[0] - 1) / times[1]) : INT_MAX;
}

// Returns the smallest quota of the process's control group and its parent
// groups. A container may see only its own group, at the top of the mount.
inline int CpuQuota() {
  std::int64_t least = INT_MAX;
  std::FILE* groups = std::fopen("/proc/self/cgroup", "re");
  if (groups == nullptr) return INT_MAX;
  // A line is number:controllers:path. Version 2 names no controller.
  char line[PATH_MAX];
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): it is in memory
  while (std::fgets(line, sizeof(line), groups) != nullptr) {
    line[std::strcspn(line, "\n")] = '\0';
    char* group = std::strchr(line, '/');
    bool has_cpu = false;
    for (const char* mark : {"::/", ":cpu:", ":cpu,", ",cpu:", ",cpu,"}) {
      has_cpu = has_cpu || std::strstr(line, mark) != nullptr;
    }
    if (group == nullptr || !has_cpu) continue;
    for (char* end = group + std::strlen(group); end != nullptr;
         end = std::strrchr(group, '/')) {
      *end = '\0';
      const std::int64_t quota = QuotaOf(group);
      if (quota < least) least = quota;
    }
  }
  static_cast<void>(std::fclose(groups));
  return static_cast<int>(least);
}

// How many threads are worth running on `cores`.
inline int UsefulThreads(const cpu_set_t& cores, int quota) {
  const int count = CPU_COUNT(&cores);
  return count == 0 ? 1 : count < quota ? count : quota;
}

}  // namespace INFINI_RT_SUPPORT_VERSION
}  // namespace infini::rt::support
#pragma GCC visibility pop

#endif  // INFINI_RT_SUPPORT_CPU_CORES_H_
