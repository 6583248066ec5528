// Reads signatures, as CallText and the worker write them.
#ifndef INFINI_JIT_SRC_VARIANTS_SIGNATURE_H_
#define INFINI_JIT_SRC_VARIANTS_SIGNATURE_H_

#include <infini/jit/detail/kernel.h>

#include <string>
#include <string_view>
#include <vector>

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

std::vector<std::string_view> SplitItems(std::string_view signature);

int CountHints(const KernelInfo& kernel, std::string_view signature);

// Whether a card of one architecture can run code that is built for the other.
bool CanRun(std::string_view card, std::string_view built);

// Returns the newest architecture that has embedded variants and that the card
// can run. If there is none, returns `card`.
std::string_view NearestEmbedded(const KernelInfo& kernel,
                                 std::string_view card);

// Of the embedded variants that are valid for a call with this signature,
// returns the variant with the most hints. On a tie, returns the first. Returns
// null if no variant is valid.
const EmbeddedVariant* BestEmbedded(const KernelInfo& kernel,
                                    std::string_view target,
                                    std::string_view signature);

// Quotes the signature for use after SIGNATURES in a CMake file.
std::string QuoteForCMake(std::string_view signature);

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME

#endif  // INFINI_JIT_SRC_VARIANTS_SIGNATURE_H_
