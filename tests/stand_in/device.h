// The stand-in's simulated cards. The functions return the error numbers that
// CUDA and HIP have in common.
#ifndef TESTS_STAND_IN_DEVICE_H_
#define TESTS_STAND_IN_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace stand_in {

constexpr int kOk = 0;
constexpr int kInvalidValue = 1;
constexpr int kSharedLimit = 64 * 1024;

using Work = std::function<void()>;

// Streams and graphs are both lists of work. A stream's list is filled only
// during a capture.
struct Queue {
  bool capturing = false;
  std::vector<Work> work;
};

struct Launch {
  void* function;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void* stream;
  void** arguments;
  bool needs_context;  // True for a launch through CUDA's driver API.
  // True for a kernel from a HIP source, which accepts any block size up to its
  // maximum. A Triton kernel needs its exact block size.
  bool from_source = false;
  bool cooperative = false;
};

// Whether the source and the destination of a copy are on the card, according
// to the caller.
struct Direction {
  bool from_device;
  bool to_device;
};

constexpr Direction NumberedAsCuda(int kind) {
  return {(kind & 2) != 0, (kind & 1) != 0};
}

std::vector<std::string> ReadCards();
// Returns the number in the file stand-in.capability, which is major * 100 +
// minor. Returns `otherwise` if there is no such file.
int Capability(int otherwise);
// Reads the count from the file stand-in.processors. Fails if the count is 0.
int CountProcessors(int* count);

// Appends an event with these numbers to the file stand-in.log.
void Record(const char* event,
            const std::map<std::string, std::int64_t>& facts);
// Returns the number of bytes from `address` to the end of its allocation, or
// -1 if the address is not in any allocation.
std::int64_t Reach(std::uintptr_t address);
std::vector<std::size_t> ParameterSizes(void* function);

int SetDevice(int device);
int GetDevice(int* device);
int Allocate(void** pointer, std::size_t bytes);
int FindAllocation(void** start, std::size_t* bytes, void* pointer);
int Release(void* pointer, void* stream);
int Submit(void* stream, Work work);
int Copy(void* to, const void* from, std::size_t bytes, void* stream,
         Direction direction);
int Fill(void* pointer, int value, std::size_t bytes, void* stream);

int LoadModule(void** module, const void* image, bool needs_context);
int GetFunction(void** function, void* module, const char* name);
int UnloadModule(void* module, bool needs_context);
int FixedSharedBytes(int* value, void* function);
int OptIn(void* function, int shared_bytes);
int LaunchKernel(const Launch& launch);

// These functions build graphs node by node. Each graph must be a single chain
// of nodes. To make a call fail, write its name in the file stand-in.broken:
// add, instantiate, patch or launch.
int NewChain(void** chain);
int AddNode(void** node, void* chain, void* after, const Launch& launch);
int Instantiate(void** copy, void* chain);
int PatchNode(void* copy, void* node, const Launch& launch);
bool IsChain(void* handle);
int LaunchChain(void* copy, void* stream);
int DestroyChain(void* chain);

}  // namespace stand_in

#endif  // TESTS_STAND_IN_DEVICE_H_
