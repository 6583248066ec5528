// The types that generated launchers and operators accept and return.
#ifndef INFINI_JIT_H_
#define INFINI_JIT_H_

#include <infini/jit/argument.h>
#include <infini/jit/batch.h>
#include <infini/jit/device.h>
#include <infini/jit/grid.h>
#include <infini/jit/status.h>
#include <infini/jit/tensor.h>
#include <infini/jit/tensor_descriptor.h>
#include <infini/jit/tensor_traits.h>
#include <infini/jit/types.h>
#include <infini/jit/variant_info.h>
#include <infini/jit/workspace.h>
#include <infini/rt.h>

#endif  // INFINI_JIT_H_
