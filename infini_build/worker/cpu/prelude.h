// What translated kernels are written in. It includes no C++ library header,
// since every variant compiles it.
#ifndef INFINI_WORKER_CPU_PRELUDE_H_
#define INFINI_WORKER_CPU_PRELUDE_H_

#include <stdint.h>
#include <stdio.h>

#include "cpu_kernel.h"
#include "float_formats.h"

using namespace infini::rt::support;  // NOLINT(google-*)

using Address = char*;

// Floating point. Narrow formats are stored as bits and computed as float.

template <typename FormatType>
struct Narrow {
  using Format = FormatType;
  typename Format::Bits bits;
};

using F16 = Narrow<Float16Format>;
using BF16 = Narrow<BFloat16Format>;
using F8E4M3 = Narrow<FloatFormat<uint8_t, 4, 3, 7, Specials::kNanIsAllOnes>>;
using F8E5M2 = Narrow<FloatFormat<uint8_t, 5, 2, 15, Specials::kIeee>>;
using F8E4M3Fnuz =
    Narrow<FloatFormat<uint8_t, 4, 3, 8, Specials::kNanIsNegativeZero>>;
using F8E5M2Fnuz =
    Narrow<FloatFormat<uint8_t, 5, 2, 16, Specials::kNanIsNegativeZero>>;

template <typename T>
T Real(T value) {
  return value;
}

template <typename Format>
float Real(Narrow<Format> value) {
  return Format::Widen(value.bits);
}

template <typename T, typename From>
T Round(From value) {
  if constexpr (sizeof(T) >= sizeof(float)) {
    return static_cast<T>(value);
  } else {
    return {T::Format::Narrow(static_cast<double>(value))};
  }
}

template <typename T, typename From>
T Truncate(From value) {
  if constexpr (sizeof(T) >= sizeof(float)) {
    const auto nearest = static_cast<T>(value);
    const bool beyond = __builtin_fabs(nearest) > __builtin_fabs(value);
    return beyond ? __builtin_nextafterf(nearest, 0) : nearest;
  } else {
    return {T::Format::Narrow(value, Rounding::kTowardZero)};
  }
}

// The first two prefer a number to a NaN; the others pass a NaN on.
template <typename T>
T MinNumber(T a, T b) {
  return b < a || a != a ? b : a;
}

template <typename T>
T MaxNumber(T a, T b) {
  return b > a || a != a ? b : a;
}

template <typename T>
T Minimum(T a, T b) {
  return b < a || b != b ? b : a;
}

template <typename T>
T Maximum(T a, T b) {
  return b > a || b != b ? b : a;
}

// Integers. Nothing here traps: a masked-off lane may hold any value.

inline int8_t Signed(bool value) { return value ? -1 : 0; }
inline int8_t Signed(int8_t value) { return value; }
inline int16_t Signed(int16_t value) { return value; }
inline int32_t Signed(int32_t value) { return value; }
inline int64_t Signed(int64_t value) { return value; }

inline uint8_t Unsigned(bool value) { return value ? 1 : 0; }
inline uint8_t Unsigned(int8_t value) { return value; }
inline uint16_t Unsigned(int16_t value) { return value; }
inline uint32_t Unsigned(int32_t value) { return value; }
inline uint64_t Unsigned(int64_t value) { return value; }

template <typename T>
constexpr bool kIsSigned = static_cast<T>(-1) < 0;

template <typename T, typename From>
T Integer(From value) {
  constexpr bool kOneBit = static_cast<T>(2) == 1;
  return static_cast<T>(kOneBit ? value & 1 : value);
}

template <typename T>
T Divide(T a, T b) {
  if (b == 0) return 0;
  return kIsSigned<T> && b == static_cast<T>(-1) ? -a : a / b;
}

template <typename T>
T Remainder(T a, T b) {
  return b == 0 || (kIsSigned<T> && b == static_cast<T>(-1)) ? 0 : a % b;
}

template <typename T, typename Count>
T ShiftLeft(T value, Count count) {
  return count < 8 * sizeof(T) ? value << count : 0;
}

template <typename T, typename Count>
T ShiftRight(T value, Count count) {
  if (count < 8 * sizeof(T)) return value >> count;
  return value < 0 ? -1 : 0;
}

inline uint32_t MultiplyHigh(uint32_t a, uint32_t b) {
  return (uint64_t{a} * b) >> 32;
}

inline uint64_t MultiplyHigh(uint64_t a, uint64_t b) {
  return (static_cast<unsigned __int128>(a) * b) >> 64;
}

template <typename T>
int LeadingZeros(T value) {
  constexpr int kWidth = 8 * sizeof(T);
  return value == 0 ? kWidth : __builtin_clzll(value) - (64 - kWidth);
}

template <typename T, typename From>
T Saturate(From value) {
  constexpr auto kMost =
      static_cast<T>(~0ULL >> (64 - (8 * sizeof(T)) + kIsSigned<T>));
  constexpr auto kLeast = static_cast<T>(~kMost);
  if (value != value) return 0;
  if (value >= static_cast<From>(kMost)) return kMost;
  return value <= static_cast<From>(kLeast) ? kLeast : static_cast<T>(value);
}

// Memory.

template <typename T>
T Load(const void* address) {
  T value;
  __builtin_memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
T LoadVolatile(const void* address) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return Load<T>(address);
}

template <typename T>
void Store(void* address, T value) {
  __builtin_memcpy(address, &value, sizeof(T));
}

template <typename T>
auto BitsOfSameSize() {
  if constexpr (sizeof(T) == 1) return uint8_t{};
  if constexpr (sizeof(T) == 2) return uint16_t{};
  if constexpr (sizeof(T) == 4) return uint32_t{};
  if constexpr (sizeof(T) == 8) return uint64_t{};
}

template <typename T>
using Word = decltype(BitsOfSameSize<T>());

template <typename T>
T AtomicSwapIf(void* address, T expected, T value) {
  auto old = BitCast<Word<T>>(expected);
  __atomic_compare_exchange_n(static_cast<Word<T>*>(address), &old,
                              BitCast<Word<T>>(value), false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
  return BitCast<T>(old);
}

template <typename T, typename Update>
T AtomicUpdate(void* address, T operand, Update update) {
  auto* word = static_cast<Word<T>*>(address);
  auto old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(
      word, &old, BitCast<Word<T>>(update(BitCast<T>(old), operand)), true,
      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
  }
  return BitCast<T>(old);
}

// Adds left x right to total. A strip of one row stays in registers.
template <int kBatch, int kRows, int kColumns, int kDepth, typename T>
void Dot(const T* __restrict left, const T* __restrict right,
         T* __restrict total) {
  constexpr int kStrip = kColumns < 32 ? kColumns : 32;
  for (int row = 0; row < kBatch * kRows; ++row) {
    const T* matrix = right + (row / kRows * kDepth * kColumns);
    for (int start = 0; start < kColumns; start += kStrip) {
      T* out = total + (row * kColumns) + start;
      T sums[kStrip];
      for (int j = 0; j < kStrip; ++j) sums[j] = out[j];
      for (int k = 0; k < kDepth; ++k) {
        const T factor = left[(row * kDepth) + k];
        for (int j = 0; j < kStrip; ++j) {
          sums[j] += factor * matrix[(k * kColumns) + start + j];
        }
      }
      for (int j = 0; j < kStrip; ++j) out[j] = sums[j];
    }
  }
}

// Output.

template <typename T>
unsigned long long BitsOf(T value) {  // NOLINT(google-runtime-int): for printf.
  return BitCast<Word<T>>(value);
}

template <typename T, typename... Positions>
void Print(const uint32_t* pid, const char* prefix, const char* label,
           const char* form, T value, Positions... index) {
  flockfile(stdout);
  printf("pid (%u, %u, %u) idx (", pid[0], pid[1], pid[2]);
  [[maybe_unused]] const char* separator = "";
  ((printf("%s%d", separator, index), separator = ", "), ...);
  printf(")%s%s", prefix, label);
  printf(form, value);
  putchar('\n');
  funlockfile(stdout);
}

inline bool AssertionFailed(const uint32_t* pid, const char* message) {
  fprintf(stderr, "%s (assertion failed in program (%u, %u, %u))\n", message,
          pid[0], pid[1], pid[2]);
  return false;
}

// The entry point.

template <typename Workspace, auto kProgram>
bool RunPrograms(void* const* arguments, const uint32_t* grid, uint64_t begin,
                 uint64_t end, void* workspace) {
  for (uint64_t number = begin; number < end; ++number) {
    const uint32_t pid[] = {static_cast<uint32_t>(number % grid[0]),
                            static_cast<uint32_t>(number / grid[0] % grid[1]),
                            static_cast<uint32_t>(number / grid[0] / grid[1])};
    if (!kProgram(arguments, pid, grid, *static_cast<Workspace*>(workspace))) {
      return false;
    }
  }
  return true;
}

#define INFINI_EXPORT_KERNEL(name, Workspace, Program, sizes, count)           \
  extern "C" __attribute__((visibility("default")))                            \
  const CpuKernel infini_cpu_kernel_##name = {kCpuKernelVersion, count, sizes, \
                                              sizeof(Workspace),               \
                                              RunPrograms<Workspace, Program>}

#endif  // INFINI_WORKER_CPU_PRELUDE_H_
