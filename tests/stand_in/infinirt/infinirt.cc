#ifdef WITH_HYGON
#include <cuda_runtime.h>
#endif

namespace infini::rt {

// The real library also calls its toolkit, even in a program that never calls
// the toolkit itself.
int OnlyInInfiniRT() {
#ifdef WITH_HYGON
  return 42 + static_cast<int>(cudaSetDevice(0));
#else
  return 42;
#endif
}

}  // namespace infini::rt
