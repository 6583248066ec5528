// Computes the hints of eight arguments at the same time, with vector
// instructions. Each hint is one bit in a word of the launch key. Without
// vector instructions, Specialize does all the work.
#ifndef INFINI_JIT_DETAIL_HINT_BITS_H_
#define INFINI_JIT_DETAIL_HINT_BITS_H_

#include <infini/jit/detail/specialize.h>

#include <cstddef>
#include <cstdint>

#if defined(__x86_64__) && defined(__SSE2__) && !defined(__CUDACC__) && \
    !defined(__HIP__)
#define INFINI_JIT_HAS_SSE2
#include <emmintrin.h>
#endif

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

class HintBits {
 public:
  // Handles the hints of a pointer or a 32-bit integer, whose code is byte
  // `place` of the word. Returns the rule for the work that Specialize must
  // still do.
  INFINI_JIT_INLINE Rule Take([[maybe_unused]] const Value& value, Rule rule,
                              std::size_t place) {
#if defined(INFINI_JIT_HAS_SSE2)
    if (rule.type != kNoDType) return rule;
    low_[place] = static_cast<std::int32_t>(value.bits);
    const bool small = value.kind == Kind::kInt && Fits(value, DType::kInt32);
    if (rule.Has(kAligns) && (small || value.kind == Kind::kPointer)) {
      aligning_ |= std::uint64_t{kCodeAligned} << (8 * place);
    }
    if (rule.Has(kFoldsOne) && small) {
      folding_ |= std::uint64_t{kCodeOneOrBounded} << (8 * place);
    }
    // None has no hints. It is included here so that the rule is the same for a
    // null pointer and for any other pointer.
    if (small || value.kind == Kind::kPointer || value.kind == Kind::kNone) {
      rule.flags &= ~unsigned{kAligns | kFoldsOne};
    }
#endif
    return rule;
  }

  // Returns the hint bits of the word, and starts the next word.
  INFINI_JIT_INLINE std::uint64_t Finish() {
    std::uint64_t bits = 0;
#if defined(INFINI_JIT_HAS_SSE2)
    const __m128i first = _mm_setr_epi32(low_[0], low_[1], low_[2], low_[3]);
    const __m128i last = _mm_setr_epi32(low_[4], low_[5], low_[6], low_[7]);
    const __m128i fifteen = _mm_set1_epi32(15);
    const __m128i aligned = _mm_cmpeq_epi16(
        _mm_packs_epi32(first & fifteen, last & fifteen), _mm_setzero_si128());
    // Packing saturates, so no other number becomes 1.
    const __m128i one =
        _mm_cmpeq_epi16(_mm_packs_epi32(first, last), _mm_set1_epi16(1));
    const __m128i bytes = _mm_packs_epi16(aligned, one);
    bits = (static_cast<std::uint64_t>(bytes[0]) & aligning_) |
           (static_cast<std::uint64_t>(bytes[1]) & folding_);
#endif
    *this = {};
    return bits;
  }

 private:
#if defined(INFINI_JIT_HAS_SSE2)
  std::int32_t low_[8] = {};
  // The bits that the arguments can get.
  std::uint64_t aligning_ = 0;
  std::uint64_t folding_ = 0;
#endif
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_HINT_BITS_H_
