// Uses every name of Runtime and of the common types, on the build's device.
#include <cstring>
#include <iostream>
#include <type_traits>

#include "../support.h"

using infini::rt::DataType;
using infini::rt::Device;
using infini::rt::DeviceEnabled;
template <DataType kType>
using Mapped = infini::rt::TypeMapType<infini::jit::kDevice, kType>;

static_assert(Runtime::Validate() &&
              Runtime::kDeviceType == infini::jit::kDevice);
static_assert(DeviceEnabled<Device::Type::kCpu>::value && WITH_CPU == 1);
static_assert(DeviceEnabled<Device::Type::kMars>::value ==
              (infini::jit::kDevice == Device::Type::kMars));
static_assert(static_cast<int>(Device::Type::kHygon) == 7);
static_assert(static_cast<int>(Device::Type::kCount) >= 10);
static_assert(static_cast<int>(DataType::kFloat16) == 8);
static_assert(std::is_same_v<std::underlying_type_t<DataType>, std::int8_t>);
static_assert(std::is_same_v<Mapped<DataType::kUInt16>, std::uint16_t>);
static_assert(std::is_same_v<Mapped<DataType::kFloat64>, double>);
static_assert(sizeof(Mapped<DataType::kFloat16>) == 2);
static_assert(sizeof(Mapped<DataType::kBFloat16>) == 2);
#if defined(WITH_NVIDIA) || defined(WITH_HYGON) || defined(WITH_ILUVATAR) || \
    defined(WITH_METAX) || defined(WITH_MOORE) || defined(WITH_THEAD) ||     \
    defined(WITH_MARS)
static_assert(
    std::is_same_v<Mapped<DataType::kBFloat16>, infini::rt::cuda_bfloat16>);
static_assert(sizeof(infini::rt::cuda_bfloat162) == 4);
#endif

SCENARIO(names) {
  const Device hygon(Device::TypeFromString("hygon"), 3);
  std::cout << Device().ToString() << ' ' << hygon.ToString() << ' '
            << Device::StringFromType(hygon.type()) << ' ' << hygon.index()
            << ' ' << (hygon == Device(Device::Type::kHygon, 3))
            << (hygon != Device())
            << (Device::TypeFromString("tpu") == Device::Type::kCount) << '\n';
}

// Converts every 16-bit value to a float. Then converts each float in the input
// file to both 16-bit types. Writes all results to the output file.
SCENARIO(halves) {
  std::FILE* in = std::fopen(arguments[0].c_str(), "rb");
  std::FILE* out = std::fopen(arguments[1].c_str(), "wb");
  for (unsigned code = 0; code < 65536; ++code) {
    const auto bits = static_cast<std::uint16_t>(code);
    const float wide[] = {infini::rt::Float16{bits}.ToFloat(),
                          infini::rt::BFloat16{bits}.ToFloat()};
    std::fwrite(wide, sizeof(wide), 1, out);
  }
  for (float value = 0; std::fread(&value, sizeof(value), 1, in) == 1;) {
    const std::uint16_t narrow[] = {
        infini::rt::Float16::FromFloat(value).bits,
        infini::rt::BFloat16::FromFloat(value).bits};
    std::fwrite(narrow, sizeof(narrow), 1, out);
  }
  std::fclose(in);
  std::fclose(out);
}

SCENARIO(device) {
  int count = 0;
  int current = -1;
  int values[4] = {};
  size_t free = 0;
  size_t total = 0;
  MUST(Runtime::GetDeviceCount(&count));
  MUST(Runtime::SetDevice(0));
  MUST(Runtime::GetDevice(&current));
  MUST(Runtime::MemGetInfo(&free, &total));
  MUST(Runtime::DeviceGetAttribute(&values[0], Runtime::kDevAttrWarpSize, 0));
  MUST(Runtime::DeviceGetAttribute(&values[1],
                                   Runtime::kDevAttrComputeCapabilityMajor, 0));
  MUST(Runtime::DeviceGetAttribute(&values[2],
                                   Runtime::kDevAttrComputeCapabilityMinor, 0));
  MUST(Runtime::DeviceGetAttribute(
      &values[3], Runtime::kDevAttrMaxSharedMemoryPerBlockOptin, 0));
  Print(current, values[0], values[3] >= 65536, free > 0 && free <= total,
        Runtime::SetDevice(count) != Runtime::kSuccess);
}

SCENARIO(memory) {
  void* untyped = nullptr;
  unsigned char* typed = nullptr;
  unsigned char* pinned = nullptr;
  unsigned char copy[4] = {};
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  MUST(Runtime::Malloc(&untyped, 4));
  MUST(Runtime::MallocHost(&pinned, 4));
  MUST(Runtime::MallocAsync(&typed, 4, stream));
  MUST(Runtime::Memset(untyped, 7, 4));
  MUST(Runtime::DeviceSynchronize());
  std::memset(pinned, 5, 4);
  MUST(Runtime::MemcpyAsync(typed, untyped, 4, Runtime::kMemcpyDeviceToDevice,
                            stream));
  MUST(Runtime::MemsetAsync(typed + 1, 9, 1, stream));
  MUST(Runtime::MemcpyAsync(typed + 2, pinned, 1, Runtime::kMemcpyHostToDevice,
                            stream));
  MUST(Runtime::MemcpyAsync(pinned, typed, 4, Runtime::kMemcpyDeviceToHost,
                            stream));
  MUST(Runtime::FreeAsync(typed, stream));
  MUST(Runtime::StreamSynchronize(stream));
  MUST(Runtime::Memcpy(copy, pinned, 4, Runtime::kMemcpyHostToHost));
  MUST(Runtime::FreeHost(pinned));
  MUST(Runtime::Free(untyped));
  MUST(Runtime::StreamDestroy(stream));
  Print(copy[0], copy[1], copy[2], copy[3]);
}

SCENARIO(events) {
  Runtime::Stream streams[2] = {};
  Runtime::Event start = nullptr;
  Runtime::Event end = nullptr;
  const Buffer<char> buffer(1 << 22, 0);
  float milliseconds = -1;
  for (auto& stream : streams) MUST(Runtime::StreamCreate(&stream));
  MUST(Runtime::EventCreate(&start));
  MUST(Runtime::EventCreateWithFlags(&end, 0));
  MUST(Runtime::EventRecord(start, streams[0]));
  MUST(Runtime::MemsetAsync(buffer.get(), 1, 1 << 22, streams[0]));
  MUST(Runtime::EventRecord(end, streams[0]));
  MUST(Runtime::StreamWaitEvent(streams[1], end, 0));
  MUST(Runtime::MemsetAsync(buffer.get(), 2, 1, streams[1]));
  MUST(Runtime::EventSynchronize(end));
  MUST(Runtime::EventQuery(end));
  MUST(Runtime::EventElapsedTime(&milliseconds, start, end));
  Print(milliseconds > 0, buffer.Read()[0], buffer.Read()[1]);
  for (auto* event : {start, end}) MUST(Runtime::EventDestroy(event));
  for (auto* stream : streams) MUST(Runtime::StreamDestroy(stream));
}

// Each replay shifts a buffer's bytes by one position, through memory that the
// graph allocates.
SCENARIO(graph) {
  for (const auto mode : {Runtime::kStreamCaptureModeGlobal,
                          Runtime::kStreamCaptureModeThreadLocal,
                          Runtime::kStreamCaptureModeRelaxed}) {
    const Buffer<char> buffer({1, 2, 3, 4});
    char* spare = nullptr;
    Runtime::Stream stream = nullptr;
    Runtime::Graph graph = nullptr;
    Runtime::GraphExec exec = nullptr;
    MUST(Runtime::StreamCreate(&stream));
    MUST(Runtime::StreamBeginCapture(stream, mode));
    MUST(Runtime::MallocAsync(&spare, 3, stream));
    MUST(Runtime::MemcpyAsync(spare, buffer.get() + 1, 3,
                              Runtime::kMemcpyDeviceToDevice, stream));
    MUST(Runtime::MemcpyAsync(buffer.get(), spare, 3,
                              Runtime::kMemcpyDeviceToDevice, stream));
    MUST(Runtime::FreeAsync(spare, stream));
    MUST(Runtime::StreamEndCapture(stream, &graph));
    MUST(Runtime::GraphInstantiate(&exec, graph));
    MUST(Runtime::GraphDestroy(graph));
    const char before = buffer.Read()[0];
    MUST(Runtime::GraphLaunch(exec, stream));
    MUST(Runtime::GraphLaunch(exec, stream));
    Print(before, buffer.Read()[0]);
    MUST(Runtime::GraphExecDestroy(exec));
    MUST(Runtime::StreamDestroy(stream));
  }
}

// A second stream joins a capture through an event. Then StreamSynchronize
// invalidates a second capture.
SCENARIO(forked_capture) {
  const Buffer<char> buffer(2, 0);
  Runtime::Stream main = nullptr;
  Runtime::Stream side = nullptr;
  Runtime::Event event = nullptr;
  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  MUST(Runtime::StreamCreate(&main));
  MUST(Runtime::StreamCreate(&side));
  MUST(Runtime::EventCreate(&event));
  MUST(Runtime::StreamBeginCapture(main, Runtime::kStreamCaptureModeGlobal));
  MUST(Runtime::EventRecord(event, main));
  MUST(Runtime::StreamWaitEvent(side, event));
  MUST(Runtime::MemsetAsync(buffer.get(), 6, 2, side));
  MUST(Runtime::EventRecord(event, side));
  MUST(Runtime::StreamWaitEvent(main, event));
  MUST(Runtime::MemsetAsync(buffer.get(), 8, 1, main));
  MUST(Runtime::StreamEndCapture(main, &graph));
  MUST(Runtime::GraphInstantiate(&exec, graph));
  Print(buffer.Read()[1]);
  MUST(Runtime::GraphLaunch(exec, side));
  Print(buffer.Read()[0], buffer.Read()[1]);
  MUST(Runtime::GraphExecDestroy(exec));
  MUST(Runtime::GraphDestroy(graph));

  MUST(Runtime::StreamBeginCapture(main, Runtime::kStreamCaptureModeGlobal));
  const auto waited = Runtime::StreamSynchronize(main);
  Print(waited, Runtime::StreamEndCapture(main, &graph));
  MUST(Runtime::EventDestroy(event));
  for (auto* stream : {main, side}) MUST(Runtime::StreamDestroy(stream));
}

// Uses the calls that every platform has. For a call that some platforms do not
// support, prints the call's name if the call fails.
SCENARIO(anywhere) {
#define MAY_LACK(name, ...)                           \
  (Runtime::name(__VA_ARGS__) == Runtime::kSuccess || \
   (std::printf("%s ", #name), false))
  int number = 0;
  MUST(Runtime::GetDeviceCount(&number));
  MUST(Runtime::SetDevice(number - 1));
  MUST(Runtime::GetDevice(&number));
  Print(number, Runtime::SetDevice(number + 1) != Runtime::kSuccess);

  const Buffer<char> buffer({1, 2, 3, 4, 5, 6});
  char host[2] = {};
  Runtime::Stream stream = nullptr;
  MUST(Runtime::StreamCreate(&stream));
  MUST(Runtime::Memset(buffer.get(), 7, 2));
  MUST(Runtime::DeviceSynchronize());
  MUST(Runtime::MemsetAsync(buffer.get() + 1, 8, 1, stream));
  MUST(Runtime::MemcpyAsync(host, buffer.get() + 1, 1,
                            Runtime::kMemcpyDeviceToHost, stream));
  MUST(Runtime::StreamSynchronize(stream));
  MUST(Runtime::Memcpy(host + 1, host, 1, Runtime::kMemcpyHostToHost));
  Print(buffer.Read()[0], host[1], buffer.Read()[2]);

  // `exec` is used after its graph is destroyed. Each replay shifts the bytes
  // by one position.
  Runtime::Graph graph = nullptr;
  Runtime::GraphExec exec = nullptr;
  MUST(Runtime::StreamBeginCapture(stream, Runtime::kStreamCaptureModeRelaxed));
  for (char* to : {buffer.get() + 3, buffer.get() + 4}) {
    MUST(Runtime::MemcpyAsync(to, to + 1, 1, Runtime::kMemcpyDeviceToDevice,
                              stream));
  }
  MUST(Runtime::StreamEndCapture(stream, &graph));
  MUST(Runtime::GraphInstantiate(&exec, graph));
  MUST(Runtime::GraphDestroy(graph));
  for (int replays = 0; replays < 3; ++replays) {
    Print(buffer.Read()[3]);
    MUST(Runtime::GraphLaunch(exec, stream));
  }
  MUST(Runtime::StreamSynchronize(stream));
  MUST(Runtime::GraphExecDestroy(exec));

  char* memory = nullptr;
  size_t free = 0;
  size_t total = 0;
  Runtime::Event event = nullptr;
  if (MAY_LACK(MallocHost, &memory, 4)) MUST(Runtime::FreeHost(memory));
  if (MAY_LACK(MallocAsync, &memory, 4, stream)) {
    MUST(Runtime::FreeAsync(memory, stream));
  }
  if (MAY_LACK(MemGetInfo, &free, &total)) MUST(free == 0 || free > total);
  if (MAY_LACK(DeviceGetAttribute, &number, Runtime::kDevAttrWarpSize, 0)) {
    std::printf("warp=%d ", number);
  }
  if (MAY_LACK(EventCreate, &event)) {
    MUST(Runtime::EventRecord(event, stream));
    MUST(Runtime::EventSynchronize(event));
    MUST(Runtime::EventDestroy(event));
  }
  MUST(Runtime::StreamDestroy(stream));
}

#if !defined(NO_DRIVER)
// Runs a vector add kernel from a file of machine code. The arguments are the
// file, the kernel's symbol and the number of threads in a block. An optional
// fourth argument names a mistake to make.
SCENARIO(driver) {
  using Driver = infini::rt::driver::Driver<infini::jit::kDevice>;
  std::vector<char> image(1 << 20);
  std::FILE* file = std::fopen(arguments[0].c_str(), "rb");
  image.resize(std::fread(image.data(), 1, image.size(), file));
  std::fclose(file);
  const Buffer<float> x(Counting(32));
  const Buffer<float> out(32, -1);
  Runtime::Stream stream = nullptr;
  Driver::Module module = nullptr;
  Driver::Function function = nullptr;
  int fixed_shared = -1;
  MUST(Runtime::StreamCreate(&stream));
  Print(Driver::ModuleLoadData(&module, "not a module") != Driver::kSuccess);
  MUST(Driver::ModuleLoadData(&module, image.data()));
  Print(Driver::ModuleGetFunction(&function, module, "absent") !=
        Driver::kSuccess);
  MUST(Driver::ModuleGetFunction(&function, module, arguments[1].c_str()));
  MUST(Driver::FuncGetAttribute(
      &fixed_shared, Driver::kFuncAttributeSharedSizeBytes, function));
  MUST(Driver::FuncSetAttribute(
      function, Driver::kFuncAttributeMaxDynamicSharedSizeBytes, 60000));
  MUST(Driver::FuncSetCacheConfig(function, Driver::kFuncCachePreferShared));
  float* pointers[] = {x.get(), out.get(), nullptr};
  int n = 16;
  void* parameters[] = {&pointers[0], &pointers[0], &pointers[1],
                        &n,           &pointers[2], &pointers[2]};
  const unsigned threads = std::stoi(arguments[2]);
  const std::string mistake = arguments.size() > 3 ? arguments[3] : "";
  if (mistake == "layout") parameters[4] = nullptr;
  if (mistake == "order") parameters[1] = static_cast<void*>(&stream);
  Print(Driver::LaunchKernel(
      function, 1, 1, 1, threads, 1, 1, mistake == "shared" ? 70000 : 60000,
      static_cast<Driver::Stream>(static_cast<void*>(stream)), parameters,
      nullptr));
  Print(fixed_shared, out.Read()[15], out.Read()[16]);
  MUST(Driver::ModuleUnload(module));
  MUST(Runtime::StreamDestroy(stream));
}
#endif

int main(int count, char** words) { return RunScenario(count, words); }
