// Replaces some functions of idle_driver.cc, to simulate a card that has 65,536
// registers for a block. Prints the number of threads of each launch that the
// card accepts.
#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

template <typename T>
T Read(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof(value));
  return value;
}

// A record in the section .nv.info holds the number of registers, after the
// record's tag and a symbol's number.
std::uintptr_t RegistersOf(const char* cubin) {
  const auto head = Read<Elf64_Ehdr>(cubin);
  const auto section = [&](int i) {
    return Read<Elf64_Shdr>(cubin + head.e_shoff + (i * head.e_shentsize));
  };
  const char* names = cubin + section(head.e_shstrndx).sh_offset;
  for (int i = 0; i < head.e_shnum; ++i) {
    if (std::strcmp(names + section(i).sh_name, ".nv.info") != 0) continue;
    const std::string_view info(cubin + section(i).sh_offset,
                                section(i).sh_size);
    const auto tag = info.find(std::string_view("\x04\x2f\x08\x00", 4));
    if (tag != info.npos) return Read<std::uint32_t>(&info[tag + 8]);
  }
  std::abort();
}

int MostThreads(std::uintptr_t registers) {
  return std::min<int>(1024, 65536 / ((registers + 7) / 8 * 8) / 32 * 32);
}

}  // namespace

// The handle of a module or a function is the kernel's number of registers.
extern "C" {

int cuModuleLoadData(std::uintptr_t* module, const char* cubin) {
  *module = RegistersOf(cubin);
  return 0;
}

int cuModuleGetFunction(std::uintptr_t* function, std::uintptr_t module) {
  *function = module;
  return 0;
}

int cuFuncGetAttribute(int* value, int attribute, std::uintptr_t function) {
  constexpr int kMostThreads = 0;
  *value = attribute == kMostThreads ? MostThreads(function) : 0;
  return 0;
}

int cuLaunchKernel(std::uintptr_t function, int, int, int, int threads) {
  constexpr int kOutOfResources = 701;
  if (threads > MostThreads(function)) return kOutOfResources;
  std::printf("launched %d threads\n", threads);
  return 0;
}

int cudaMalloc(std::uintptr_t* address) {
  *address = 256;
  return 0;
}

int cudaDeviceSynchronize() { return 0; }

int cudaDeviceGetAttribute(int* value, int attribute) {
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  *value = attribute == kMajor ? 10 : attribute == kMinor ? 0 : 227 * 1024;
  return 0;
}

}  // extern "C"
