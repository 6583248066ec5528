// How our functions are compiled and linked.
#ifndef INFINI_JIT_DETAIL_ATTRIBUTES_H_
#define INFINI_JIT_DETAIL_ATTRIBUTES_H_

#include <infini/jit/detail/abi.h>

// After inlining, a value's kind is a constant, so the compiler removes the
// code for all other kinds. A program of one source file may give up inlining.
#ifndef INFINI_JIT_INLINE
#define INFINI_JIT_INLINE inline __attribute__((always_inline))
#endif
// Each shared library keeps its own copy of the runtime and of its kernels.
#define INFINI_JIT_HIDDEN __attribute__((visibility("hidden")))
// Every launcher's archive contains the runtime, and a program may link several
// whole archives. So each global definition in the runtime must be weak.
#define INFINI_JIT_WEAK __attribute__((weak))

// Defines `symbol` as the bytes of a file, without converting the bytes to C++
// text. `path` is a string literal, quoted for the assembler.
#define INFINI_JIT_EMBED(symbol, path)                                        \
  asm(".pushsection .rodata\n.balign 64\n.weak " #symbol "\n.hidden " #symbol \
      "\n" #symbol ":\n.incbin " path "\n.popsection");                       \
  extern "C" INFINI_JIT_HIDDEN const char symbol[]

#endif  // INFINI_JIT_DETAIL_ATTRIBUTES_H_
