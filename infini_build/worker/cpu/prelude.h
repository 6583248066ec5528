// The helpers that translated kernels use. Every variant compiles this file, so
// it includes no C++ library header.
#ifndef INFINI_WORKER_CPU_PRELUDE_H_
#define INFINI_WORKER_CPU_PRELUDE_H_

#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include "cpu_kernel.h"
#include "dot.h"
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
using F8E4M3 = Narrow<Float8E4M3Format>;
using F8E5M2 = Narrow<Float8E5M2Format>;
using F8E4M3Fnuz = Narrow<Float8E4M3FnuzFormat>;
using F8E5M2Fnuz = Narrow<Float8E5M2FnuzFormat>;
using F4E2M1 = Narrow<FloatFormat<uint8_t, 2, 1, 1, Specials::kNone>>;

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

// Computes under one of fenv.h's rounding modes. The compiler assumes the
// default mode, so volatile stops it from folding or moving the computation.
template <typename T, typename Function, typename... Operands>
T Directed(int mode, Function function, Operands... operands) {
  const auto hide = [](auto operand) {
    const volatile auto hidden = operand;
    return hidden;
  };
  const int usual = fegetround();
  fesetround(mode);
  const volatile T result = function(hide(operands)...);
  fesetround(usual);
  return result;
}

// MinNumber and MaxNumber prefer a number to a NaN. Minimum and Maximum return
// the NaN.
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

template <typename T>
T ReverseBits(T value) {
  T reversed = 0;
  for (size_t i = 0; i < 8 * sizeof(T); ++i, value >>= 1) {
    reversed = (reversed << 1) | (value & 1);
  }
  return reversed;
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

// Whether kSize consecutive integers that start at `first` end at `last`,
// without wrapping around.
template <int kSize, typename T>
bool Spans(T first, T last) {
  return first < last && Unsigned(last) - Unsigned(first) == kSize - 1;
}

// Counts the leading trues of a mask that has no false between two trues.
template <int kSize, typename Mask>
int CountLeading(Mask mask) {
  if (!mask(0)) return 0;
  if (mask(kSize - 1)) return kSize;
  int last = 0;
  for (int step = kSize / 2; step > 0; step /= 2) {
    if (mask(last + step)) last += step;
  }
  return last + 1;
}

// Whether writing `target` in order may change elements of `source` that have
// not been read yet. Writing each element over its own source is safe.
template <int kCount, int kSourceCount, typename T, typename Source>
bool Spoils(const T* target, const Source* source) {
  const auto ahead = BitCast<uintptr_t>(source) - BitCast<uintptr_t>(target);
  if (ahead == 0) return kCount != kSourceCount || sizeof(T) != sizeof(Source);
  return ahead < kCount * sizeof(T) || -ahead < kSourceCount * sizeof(Source);
}

// Put this before a loop in which no iteration reads what another writes.
#ifdef __clang__
#define INFINI_INDEPENDENT
#else
#define INFINI_INDEPENDENT _Pragma("GCC ivdep")
#endif

// libc's memcpy is tuned for the processor. The compiler's inline version is
// slower, so the asm hides the size from the compiler.
inline void CopyBytes(void* to, const void* from, size_t size) {
  __asm__("" : "+r"(size));
  if (size != 0) __builtin_memcpy(to, from, size);
}

// These copy between adjacent elements in memory and every kStep-th element of
// a tensor.
template <int kStep, typename T>
[[gnu::noinline]] void LoadRun(const char* from, T* to, int count) {
  if constexpr (kStep == 1) return CopyBytes(to, from, count * sizeof(T));
  for (int i = 0; i < count; ++i) to[i * kStep] = Load<T>(from + i * sizeof(T));
}

template <int kStep, typename T>
[[gnu::noinline]] void StoreRun(char* to, const T* from, int count) {
  if constexpr (kStep == 1) return CopyBytes(to, from, count * sizeof(T));
  for (int i = 0; i < count; ++i) Store(to + i * sizeof(T), from[i * kStep]);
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
T AtomicLoad(void* address) {
  return BitCast<T>(
      __atomic_load_n(static_cast<Word<T>*>(address), __ATOMIC_SEQ_CST));
}

template <typename T>
void AtomicStore(void* address, T value) {
  __atomic_store_n(static_cast<Word<T>*>(address), BitCast<Word<T>>(value),
                   __ATOMIC_SEQ_CST);
}

inline uint64_t Nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * uint64_t{1'000'000'000}) + now.tv_nsec;
}

template <typename T>
bool AtomicPoll(void* address, T expected, uint64_t start, uint64_t timeout) {
  while (AtomicLoad<T>(address) != expected) {
    if (Nanoseconds() - start >= timeout) return false;
  }
  return true;
}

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

// One of the two e2m1 numbers in a byte.
inline float Nibble(uint8_t pair, int which) {
  return Real(F4E2M1{static_cast<uint8_t>((pair >> (4 * which)) & 15)});
}

template <typename T>
float Scale(T scale) {
  return Real(scale);
}

// A one-byte scale is e8m0: it has only an exponent, and 255 means NaN.
inline float Scale(int8_t scale) {
  const uint32_t exponent = Unsigned(scale);
  if (exponent == 255) return __builtin_nanf("");
  return exponent == 0 ? 0x1p-127F : BitCast<float>(exponent << 23);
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
  uint32_t pid[] = {static_cast<uint32_t>(begin % grid[0]),
                    static_cast<uint32_t>(begin / grid[0] % grid[1]),
                    static_cast<uint32_t>(begin / grid[0] / grid[1])};
  for (uint64_t number = begin; number < end; ++number) {
    if (!kProgram(arguments, pid, grid, *static_cast<Workspace*>(workspace))) {
      return false;
    }
    for (int axis = 0; axis < 3 && ++pid[axis] == grid[axis]; ++axis) {
      pid[axis] = 0;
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
