#include "device.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <utility>

#include "code_object.h"

namespace stand_in {
namespace {

constexpr int kNoDevice = 100;
constexpr int kInvalidDevice = 101;
constexpr int kInvalidImage = 200;
constexpr int kInvalidContext = 201;
constexpr int kNoBinaryForGpu = 209;
constexpr int kInvalidHandle = 400;
constexpr int kNotFound = 500;
constexpr int kCooperativeLaunchTooLarge = 720;

constexpr std::uint64_t kResidentBlocks = 800;

struct Module {
  CodeObject code;
  int device;
  unsigned shared_allowed;
  bool needs_context;  // Only the API that loaded a module can use it.
};

struct Node {
  Launch launch;
  std::vector<std::uint64_t> values;
};
using Chain = std::vector<Node>;

struct State {
  std::recursive_mutex mutex;
  std::vector<std::string> cards = ReadCards();
  std::map<std::uintptr_t, std::size_t> allocations;
  std::set<void*> modules;
  std::set<void*> chains;
};

State& Shared() {
  static auto* state = new State;
  return *state;
}

thread_local int current_device = 0;
thread_local bool has_context = false;

void Log(const char* event, const std::string& fields) {
  std::ofstream("stand-in.log", std::ios::app)
      << R"({"event": ")" << event << R"(", "device": )" << current_device
      << fields << "}\n";
}

int Refuse(int error, const std::string& why) {
  Log("refusal", R"(, "why": ")" + why + '"');
  return error;
}

// Does the work of the vector_add example's kernel. `values` holds x, y, out
// and n. Each block adds 1024 elements.
void Add(const std::vector<std::uint64_t>& values, std::uint64_t blocks) {
  float* pointers[3];
  std::memcpy(static_cast<void*>(pointers), values.data(), sizeof(pointers));
  for (std::uint64_t i = 0; i < values[3] && i < blocks * 1024; ++i) {
    pointers[2][i] = pointers[0][i] + pointers[1][i];
  }
}

// Does the work of the kernel `square_tile` in doctor's project.
void Square(const std::vector<std::uint64_t>& values) {
  constexpr int kSide = 32;
  float* pointers[2];
  std::memcpy(static_cast<void*>(pointers), values.data(), sizeof(pointers));
  float scale = 0;
  std::memcpy(&scale, &values[4], sizeof(scale));
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    float sum = 0;
    for (int k = 0; k < kSide; ++k) {
      sum += pointers[0][(cell / kSide * kSide) + k] *
             pointers[0][(k * kSide) + (cell % kSide)];
    }
    const auto shift = static_cast<float>(values[3] >> 32);
    pointers[1][cell] = values[2] != 0 ? (sum * scale) + shift : 0;
  }
}

bool IsBroken(const std::string& call) {
  std::string named;
  return std::ifstream("stand-in.broken") >> named && named == call;
}

// A node has its own copy of the arguments.
Node NodeFor(const Launch& launch) {
  Node node{launch, {}};
  for (const auto& parameter :
       static_cast<Module*>(launch.function)->code.parameters) {
    const void* source = launch.arguments[node.values.size()];
    std::memcpy(&node.values.emplace_back(), source, parameter.size);
  }
  return node;
}

int KeepChain(void** handle, const Chain& chain) {
  const std::lock_guard lock(Shared().mutex);
  Shared().chains.insert(*handle = new Chain(chain));
  Log("graph", "");
  return kOk;
}

template <typename Numbers>
std::string List(const Numbers& numbers) {
  std::ostringstream text;
  for (const auto number : numbers)
    text << (text.tellp() > 0 ? ", " : "") << number;
  return '[' + text.str() + ']';
}

}  // namespace

std::int64_t Reach(std::uintptr_t address) {
  auto after = Shared().allocations.upper_bound(address);
  if (after == Shared().allocations.begin()) return -1;
  const auto& [start, size] = *--after;
  return address <= start + size
             ? static_cast<std::int64_t>(start + size - address)
             : -1;
}

void Record(const char* event,
            const std::map<std::string, std::int64_t>& facts) {
  std::string fields;
  for (const auto& [name, value] : facts) {
    fields += ", \"" + name + "\": " + std::to_string(value);
  }
  Log(event, fields);
}

std::vector<std::size_t> ParameterSizes(void* function) {
  std::vector<std::size_t> sizes;
  for (const auto& parameter :
       static_cast<Module*>(function)->code.parameters) {
    sizes.push_back(parameter.size);
  }
  return sizes;
}

int Capability(int otherwise) {
  int stated = 0;
  return std::ifstream("stand-in.capability") >> stated ? stated : otherwise;
}

int CountProcessors(int* count) {
  if (!(std::ifstream("stand-in.processors") >> *count)) *count = 80;
  return *count > 0 ? kOk : kInvalidValue;
}

int SetDevice(int device) {
  if (device < 0 || device >= static_cast<int>(Shared().cards.size())) {
    return kInvalidDevice;
  }
  current_device = device;
  has_context = true;
  return kOk;
}

int GetDevice(int* device) {
  *device = current_device;
  return Shared().cards.empty() ? kNoDevice : kOk;
}

int Allocate(void** pointer, std::size_t bytes) {
  const std::lock_guard lock(Shared().mutex);
  if (const int error = SetDevice(current_device)) return error;
  if (posix_memalign(pointer, 256, bytes) != 0) return 2;
  Shared().allocations[reinterpret_cast<std::uintptr_t>(*pointer)] = bytes;
  return kOk;
}

int FindAllocation(void** start, std::size_t* bytes, void* pointer) {
  const std::lock_guard lock(Shared().mutex);
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  for (const auto& [first, size] : Shared().allocations) {
    if (address - first >= size) continue;
    *start = static_cast<char*>(pointer) - (address - first);
    *bytes = size;
    return kOk;
  }
  return kInvalidValue;
}

int Release(void* pointer, void* stream) {
  const std::lock_guard lock(Shared().mutex);
  // Memory that a graph allocated is not freed, because the replays need it.
  if (pointer == nullptr ||
      (stream != nullptr && static_cast<Queue*>(stream)->capturing)) {
    return kOk;
  }
  if (Shared().allocations.erase(reinterpret_cast<std::uintptr_t>(pointer)) ==
      0) {
    return kInvalidValue;
  }
  std::free(pointer);
  return kOk;
}

int Submit(void* stream, Work work) {
  auto* queue = static_cast<Queue*>(stream);
  if (queue != nullptr && queue->capturing) {
    queue->work.push_back(std::move(work));
  } else {
    work();
  }
  return kOk;
}

int Copy(void* to, const void* from, std::size_t bytes, void* stream,
         Direction direction) {
  const std::lock_guard lock(Shared().mutex);
  const auto on_device = [bytes](const void* address) {
    return Reach(reinterpret_cast<std::uintptr_t>(address)) >=
           static_cast<std::int64_t>(bytes);
  };
  if (bytes != 0 && (on_device(from) != direction.from_device ||
                     on_device(to) != direction.to_device)) {
    return Refuse(kInvalidValue, "wrong direction");
  }
  return Submit(stream, [=] { std::memcpy(to, from, bytes); });
}

int Fill(void* pointer, int value, std::size_t bytes, void* stream) {
  Record("fill", {{"value", value}, {"bytes", bytes}});
  return Submit(stream, [=] { std::memset(pointer, value, bytes); });
}

int LoadModule(void** module, const void* image, bool needs_context) {
  const std::lock_guard lock(Shared().mutex);
  if (needs_context && !has_context)
    return Refuse(kInvalidContext, "no context");
  const auto code = ParseCodeObject(static_cast<const char*>(image));
  if (!code) return Refuse(kInvalidImage, "not a code object");
  const std::string& card = Shared().cards.at(current_device);
  if (!code->target.empty() &&
      code->target != (card == "gfx916" ? "gfx906" : card)) {
    return Refuse(kNoBinaryForGpu, "wrong target");
  }
  // With HIP, a kernel can use all shared memory without opting in.
  *module =
      new Module{*code, current_device,
                 needs_context ? 48 * 1024U : kSharedLimit, needs_context};
  Shared().modules.insert(*module);
  Log("load", R"(, "kernel": ")" + code->name + R"(", "target": ")" +
                  code->target + R"(", "wave": )" +
                  std::to_string(code->wave_size) + R"(, "most_threads": )" +
                  std::to_string(code->threads));
  return kOk;
}

int GetFunction(void** function, void* module, const char* name) {
  const std::lock_guard lock(Shared().mutex);
  if (Shared().modules.count(module) == 0) return kInvalidHandle;
  if (static_cast<Module*>(module)->code.name != name) return kNotFound;
  *function = module;
  return kOk;
}

int UnloadModule(void* module, bool needs_context) {
  const std::lock_guard lock(Shared().mutex);
  if (Shared().modules.erase(module) == 0) return kInvalidHandle;
  if (static_cast<Module*>(module)->needs_context != needs_context) {
    return Refuse(kInvalidHandle, "wrong API");
  }
  delete static_cast<Module*>(module);
  Log("unload", "");
  return kOk;
}

int FixedSharedBytes(int* value, void* function) {
  *value =
      static_cast<int>(static_cast<Module*>(function)->code.fixed_shared_bytes);
  return kOk;
}

int OptIn(void* function, int shared_bytes) {
  const std::lock_guard lock(Shared().mutex);
  if (!static_cast<Module*>(function)->needs_context) {
    return Refuse(kInvalidHandle, "wrong API");
  }
  if (shared_bytes > kSharedLimit) return kInvalidValue;
  static_cast<Module*>(function)->shared_allowed = shared_bytes;
  Log("opt-in", R"(, "shared": )" + std::to_string(shared_bytes));
  return kOk;
}

int LaunchKernel(const Launch& launch) {
  const std::lock_guard lock(Shared().mutex);
  if (launch.needs_context && !has_context)
    return Refuse(kInvalidContext, "no context");
  if (Shared().modules.count(launch.function) == 0) {
    return Refuse(kInvalidHandle, "not loaded");
  }
  const Module& module = *static_cast<Module*>(launch.function);
  if (module.device != current_device)
    return Refuse(kInvalidHandle, "wrong device");
  if (module.needs_context != launch.needs_context) {
    return Refuse(kInvalidHandle, "wrong API");
  }
  std::uint64_t blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    blocks *= launch.grid[axis];
    if (std::uint64_t{launch.grid[axis]} * launch.block[axis] > UINT32_MAX) {
      return Refuse(kInvalidValue, "too many threads along an axis");
    }
  }
  if (launch.cooperative && blocks > kResidentBlocks)
    return kCooperativeLaunchTooLarge;
  const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
  // A code object cannot state more than 1024 threads.
  if (launch.from_source ? threads > module.code.threads
                         : std::min(threads, 1024U) != module.code.threads ||
                               threads != launch.block[0]) {
    return Refuse(kInvalidValue, "wrong block size");
  }
  if (launch.shared_bytes > module.shared_allowed) {
    return Refuse(kInvalidValue, "too much shared memory");
  }
  std::vector<std::uint64_t> values;
  std::vector<std::int64_t> reaches;
  for (const KernelParameter& parameter : module.code.parameters) {
    const void* source = launch.arguments[values.size()];
    if (source == nullptr)
      return Refuse(kInvalidValue, "wrong argument layout");
    std::memcpy(&values.emplace_back(), source, parameter.size);
    reaches.push_back(
        parameter.pointer && values.back() != 0 ? Reach(values.back()) : 0);
    if (reaches.back() < 0 && !std::ifstream("stand-in.any-address"))
      return Refuse(kInvalidValue, "wrong argument layout");
  }
  Log("launch", R"(, "kernel": ")" + module.code.name + R"(", "grid": )" +
                    List(launch.grid) + R"(, "threads": )" +
                    std::to_string(launch.block[0]) + R"(, "shared": )" +
                    std::to_string(launch.shared_bytes) + R"(, "values": )" +
                    List(values) + R"(, "reaches": )" + List(reaches) +
                    R"(, "cooperative": )" +
                    (launch.cooperative ? "true" : "false"));
  if (module.code.name == "square_tile" && values.size() >= 5 &&
      reaches[1] > 0) {
    return Submit(launch.stream, [values] { Square(values); });
  }
  if (module.code.name != "add") return kOk;
  return Submit(launch.stream,
                [values, along_x = launch.grid[0]] { Add(values, along_x); });
}

int NewChain(void** chain) { return KeepChain(chain, {}); }

// A node's handle is its number, counted from 1.
int AddNode(void** node, void* chain, void* after, const Launch& launch) {
  Chain& nodes = *static_cast<Chain*>(chain);
  if (IsBroken("add")) return Refuse(kInvalidValue, "add");
  if (reinterpret_cast<std::uintptr_t>(after) != nodes.size()) {
    return Refuse(kInvalidValue, "not a chain");
  }
  nodes.push_back(NodeFor(launch));
  *node = reinterpret_cast<void*>(nodes.size());
  return kOk;
}

int Instantiate(void** copy, void* chain) {
  if (IsBroken("instantiate")) return Refuse(kInvalidValue, "instantiate");
  return KeepChain(copy, *static_cast<Chain*>(chain));
}

int PatchNode(void* copy, void* node, const Launch& launch) {
  if (IsBroken("patch")) return Refuse(kInvalidValue, "patch");
  static_cast<Chain*>(copy)->at(reinterpret_cast<std::uintptr_t>(node) - 1) =
      NodeFor(launch);
  Log("patch", "");
  return kOk;
}

bool IsChain(void* handle) {
  const std::lock_guard lock(Shared().mutex);
  return Shared().chains.count(handle) != 0;
}

int LaunchChain(void* copy, void* stream) {
  if (IsBroken("launch")) return Refuse(kInvalidValue, "launch");
  for (Node node : *static_cast<Chain*>(copy)) {
    std::vector<void*> arguments;
    for (std::uint64_t& value : node.values) arguments.push_back(&value);
    node.launch.arguments = arguments.data();
    node.launch.stream = stream;
    if (const int error = LaunchKernel(node.launch)) return error;
  }
  return kOk;
}

int DestroyChain(void* chain) {
  const std::lock_guard lock(Shared().mutex);
  if (Shared().chains.erase(chain) == 0) return kInvalidHandle;
  delete static_cast<Chain*>(chain);
  Log("end of graph", "");
  return kOk;
}

}  // namespace stand_in
