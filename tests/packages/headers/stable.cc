// Uses InfiniRT's stable interface, through <infini/rt.h> only.
#include <infini/rt.h>

#include <iostream>
#include <thread>
#include <unordered_set>

#include "../support.h"

namespace rt = infini::rt;
namespace runtime = rt::runtime;
using rt::DataType;
using rt::Device;
using rt::TensorView;

static_assert(rt::kDataTypeToSize.at(DataType::kBFloat16) == 2);
static_assert(rt::IsFP16<Device::Type::kCpu, rt::Float16> &&
              !rt::IsBFloat16<Device::Type::kCpu, rt::Float16>);

struct Derived : runtime::DeviceRuntime<Derived>, Runtime {
  using runtime::DeviceRuntime<Derived>::Validate;
};
static_assert(Derived::Validate());

// A program's own HashCombine is preferred to the one in our header.
int HashCombine(std::size_t /*seed*/, long /*value*/) { return 7; }

template <typename Axes>
void PrintAxes(const Axes& axes) {
  for (const auto number : axes) std::cout << number << ' ';
  std::cout << "| ";
}

template <typename Call>
void PrintRefusal(const Call& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    std::cout << error.what() << '\n';
  }
}

// The arguments are the shape. Python compares each line with NumPy's view.
SCENARIO(views) {
  std::vector<std::size_t> shape;
  for (const auto& word : arguments) shape.push_back(std::stoul(word));
  std::vector<std::int16_t> data(4096);
  const TensorView whole(data.data(), shape, DataType::kInt16);
  const std::vector<TensorView> views{whole, whole.T(), whole[-1],
                                      whole.T()[1]};
  for (const TensorView& view : views) {
    PrintAxes(view.shape());
    PrintAxes(view.strides());
    Print(static_cast<const std::int16_t*>(view.data()) - data.data(),
          view.numel(), view.size(-1), view.stride(-1), view.IsContiguous());
  }
}

SCENARIO(view_text_and_keys) {
  std::int32_t data[] = {1, 2, 3, 4, 5, 6};
  const TensorView view(data, {2, 3}, DataType::kInt32);
  const Device card(Device::Type::kHygon, 1);
  std::cout << view.T().ToString() << '\n'
            << TensorView(nullptr, {2, 3}, card).ToString() << '\n';
  const std::unordered_set<TensorView> keys{
      view, view.T(), TensorView(nullptr, {2, 3}, DataType::kInt32),
      TensorView(data, {2, 3}),
      TensorView(data, {2, 3}, DataType::kInt32, card)};
  Print(
      keys.size(), view.HasBroadcastDim(),
      TensorView(data, {1, 3}, DataType::kInt32, {}, {0, 1}).HasBroadcastDim(),
      TensorView(data, {1, 3}, DataType::kInt32, {}, {0, 0}).HasBroadcastDim());

  std::unordered_set<std::size_t> hashes;
  const auto hash = [&](const auto&... values) {
    std::size_t seed = 0;
    (HashCombine(seed, values), ...);
    hashes.insert(seed);
  };
  using Numbers = std::vector<int>;
  hash(Numbers{1, 2}, Numbers{});
  hash(Numbers{1, 2}, Numbers{});
  hash(Numbers{1}, Numbers{2});
  hash(Numbers{2, 1}, Numbers{});
  hash(std::optional<TensorView>());
  hash(std::optional<TensorView>(view));
  std::size_t seed = 0;
  Print(hashes.size(), HashCombine(seed, 1));
}

SCENARIO(misuse) {
  PrintRefusal([] { TensorView(nullptr, {2, 3}, DataType::kInt8, {}, {1}); });
  PrintRefusal([] { rt::kStringToDataType.at("half"); });
  PrintRefusal([] { rt::set_runtime_device_type(Device::Type::kCount); });
  std::cout << rt::kDataTypeToDesc.at(rt::kStringToDataType.at("bfloat16"));
}

// Copies a number through the thread's device, in a graph.
static int ThroughTheDevice(int number) {
  void* memory = nullptr;
  runtime::Stream stream{};
  runtime::Graph graph = nullptr;
  runtime::GraphExec exec = nullptr;
  runtime::Event event = nullptr;
  MUST(runtime::Malloc(&memory, 8));
  MUST(runtime::Memcpy(memory, &number, 4, runtime::kMemcpyHostToDevice));
  MUST(runtime::StreamCreate(&stream));
  MUST(runtime::StreamBeginCapture(
      stream, runtime::StreamCaptureMode::kStreamCaptureModeRelaxed));
  void* copy = static_cast<char*>(memory) + 4;
  MUST(runtime::MemcpyAsync(copy, memory, 4, runtime::kMemcpyDeviceToDevice,
                            stream));
  MUST(runtime::StreamEndCapture(stream, &graph));
  MUST(runtime::GraphInstantiate(&exec, graph));
  MUST(runtime::GraphLaunch(exec, stream));
  MUST(runtime::EventCreate(&event));
  MUST(runtime::EventRecord(event, stream));
  MUST(runtime::EventSynchronize(event));
  int result = 0;
  MUST(runtime::Memcpy(&result, copy, 4, runtime::kMemcpyDeviceToHost));
  MUST(runtime::EventDestroy(event));
  MUST(runtime::GraphExecDestroy(exec));
  MUST(runtime::GraphDestroy(graph));
  MUST(runtime::StreamDestroy(stream));
  MUST(runtime::Free(memory));
  return result;
}

SCENARIO(device_switch) {
  const auto report = [](int number) {
    std::size_t free = 0;
    std::size_t total = 0;
    MUST(runtime::MemGetInfo(&free, &total));
    std::cout << Device::StringFromType(rt::runtime_device_type()) << ' '
              << ThroughTheDevice(number) << ' ' << total << '\n';
  };
  report(1);
  rt::set_runtime_device_type(Device::Type::kCpu);
  report(2);
  std::thread(report, 3).join();
}

int main(int count, char** words) { return RunScenario(count, words); }
