// This file is included first in the runtime and in generated sources. It
// undoes GCC's -fpack-struct=N, which no compiler flag can undo.
#ifndef INFINI_JIT_SRC_SUPPORT_OWN_LAYOUT_H_
#define INFINI_JIT_SRC_SUPPORT_OWN_LAYOUT_H_

#pragma pack(0)

#endif  // INFINI_JIT_SRC_SUPPORT_OWN_LAYOUT_H_
