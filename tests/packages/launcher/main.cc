#include <pthread.h>

#include <atomic>
#include <new>

#include "../support.h"

std::atomic<int> allocations{0};
std::atomic<int> locks{0};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these.
extern "C" int __real_pthread_mutex_lock(pthread_mutex_t* mutex);
extern "C" int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks;
  return __real_pthread_mutex_lock(mutex);
}
// NOLINTEND(bugprone-reserved-identifier)

#if !defined(SANITIZED)
#define OPAQUE __attribute__((noinline))
OPAQUE void* operator new(size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
OPAQUE void operator delete(void* memory) noexcept { std::free(memory); }
OPAQUE void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
#endif

int main(int count, char** words) { return RunScenario(count, words); }
