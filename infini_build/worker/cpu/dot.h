// tl.dot, with the widest vectors that the processor has. The vector width is
// chosen at run time, so one binary runs on different machines.
#ifndef INFINI_WORKER_CPU_DOT_H_
#define INFINI_WORKER_CPU_DOT_H_

// Each kind of processor defines the size of its vectors, and the number of
// vectors in a row of a tile. A tile of four rows must fit in the registers.
struct AnyProcessor {
  static constexpr int kBytes = 16;
  static constexpr int kVectors = 2;

  template <typename T, typename Vector>
  static void AddProduct(Vector& sum, T a, const Vector& b) {
    sum += a * b;
  }
};

#if defined(__x86_64__)
// The compiler is not allowed to fuse multiply and add, because that would
// change other results. So this code fuses them explicitly.
#define INFINI_FUSING_PROCESSOR(Name, features, bytes, vectors)             \
  struct Name {                                                             \
    static constexpr int kBytes = bytes;                                    \
    static constexpr int kVectors = vectors;                                \
                                                                            \
    template <typename T, typename Vector>                                  \
    [[gnu::target(features)]] static void AddProduct(Vector& sum, T factor, \
                                                     const Vector& b) {     \
      const Vector a = factor - Vector{}; /* In every lane. */              \
      Vector total = sum;                                                   \
      if constexpr (static_cast<T>(0.5) == 0 || sizeof(Vector) < 16) {      \
        total += a * b;                                                     \
      } else if constexpr (sizeof(T) == sizeof(float)) {                    \
        __asm__("vfmadd231ps %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));   \
      } else {                                                              \
        __asm__("vfmadd231pd %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));   \
      }                                                                     \
      sum = total;                                                          \
    }                                                                       \
  }
INFINI_FUSING_PROCESSOR(Avx2, "avx2,fma", 32, 2);
INFINI_FUSING_PROCESSOR(Avx512, "avx512f,avx512vl,fma", 64, 4);
#endif

constexpr int AtMost(int limit, int count) {
  return count < limit ? count : limit;
}

// out = start + left x right, summed in order; `out` may be `start`. Every size
// is a power of two.
template <typename Processor, int kRows, int kColumns, int kDepth, typename T>
[[gnu::always_inline]] inline void DotByTiles(const T* left, const T* right,
                                              const T* start, T* out) {
  constexpr int kLanes = AtMost(Processor::kBytes / sizeof(T), kColumns);
  constexpr int kVectors = AtMost(Processor::kVectors, kColumns / kLanes);
  constexpr int kHeight = AtMost(kVectors == 1 ? 8 : 4, kRows);
  typedef T Vector __attribute__((vector_size(kLanes * sizeof(T))));
  for (int column = 0; column < kColumns; column += kVectors * kLanes) {
    for (int row = 0; row < kRows; row += kHeight) {
      const auto place = [=](int i) {
        return ((row + (i / kVectors)) * kColumns) + column +
               (i % kVectors * kLanes);
      };
      Vector sums[kHeight * kVectors];
#pragma GCC unroll 16
      for (int i = 0; i < kHeight * kVectors; ++i) {
        Vector first;
        __builtin_memcpy(&first, start + place(i), sizeof(Vector));
        sums[i] = first;
      }
#pragma GCC unroll 1
      for (int k = 0; k < kDepth; ++k) {
#pragma GCC unroll 16
        for (int i = 0; i < kHeight * kVectors; ++i) {
          Vector strip;
          __builtin_memcpy(
              &strip, right + (k * kColumns) + column + (i % kVectors * kLanes),
              sizeof(Vector));
          Processor::AddProduct(
              sums[i], left[((row + (i / kVectors)) * kDepth) + k], strip);
        }
      }
#pragma GCC unroll 16
      for (int i = 0; i < kHeight * kVectors; ++i) {
        const Vector sum = sums[i];
        __builtin_memcpy(out + place(i), &sum, sizeof(Vector));
      }
    }
  }
}

template <int kRows, int kColumns, int kDepth, typename T>
struct Product {
  [[gnu::noinline]] static void OnAny(const T* left, const T* right,
                                      const T* start, T* out) {
    DotByTiles<AnyProcessor, kRows, kColumns, kDepth>(left, right, start, out);
  }

#if defined(__x86_64__)
  [[gnu::target("avx2,fma"),
    gnu::flatten]] static void OnAvx2(const T* left, const T* right,
                                      const T* start, T* out) {
    DotByTiles<Avx2, kRows, kColumns, kDepth>(left, right, start, out);
  }

  [[gnu::target("avx512f,avx512vl,fma"), gnu::flatten]] static void OnAvx512(
      const T* left, const T* right, const T* start, T* out) {
    DotByTiles<Avx512, kRows, kColumns, kDepth>(left, right, start, out);
  }

  static auto Best() {
    if (__builtin_cpu_supports("avx512vl")) return OnAvx512;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")
               ? OnAvx2
               : OnAny;
  }
#else
  static auto Best() { return OnAny; }
#endif
};

template <int kBatch, int kRows, int kColumns, int kDepth, typename T>
void Dot(const T* left, const T* right, const T* start, T* out) {
  const auto multiply = Product<kRows, kColumns, kDepth, T>::Best();
  for (int i = 0; i < kBatch; ++i) {
    multiply(left + (i * kRows * kDepth), right + (i * kDepth * kColumns),
             start + (i * kRows * kColumns), out + (i * kRows * kColumns));
  }
}

#endif  // INFINI_WORKER_CPU_DOT_H_
