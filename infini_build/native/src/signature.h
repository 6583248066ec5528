// Signatures as text, in the one spelling that the worker also writes.
#ifndef INFINI_JIT_SRC_SIGNATURE_H_
#define INFINI_JIT_SRC_SIGNATURE_H_

#include <infini/jit/detail/kernel.h>
#include <infini/jit/status.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace infini::jit::detail {

// Fails, naming the argument, if the call was not valid.
Status DescribeKey(const KernelInfo& kernel, const std::uint64_t* key,
                   std::string* signature);

// The embedded variant with the most hints among those that are valid for a
// call with this signature; the first on a tie; or null.
const EmbeddedVariant* BestEmbedded(const KernelInfo& kernel,
                                    std::string_view target,
                                    std::string_view signature);

// As it would stand after SIGNATURES in a CMake file.
std::string QuoteForCMake(std::string_view signature);

}  // namespace infini::jit::detail

#endif  // INFINI_JIT_SRC_SIGNATURE_H_
