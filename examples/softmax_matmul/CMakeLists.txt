cmake_minimum_required(VERSION 3.22)
project(softmax_matmul CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# If this option is OFF, the program uses only the variants that the build embeds in it, so the
# program runs without Python. A variant is a kernel's machine code for one signature.
option(EXAMPLE_JIT "Compile missing variants when the program runs" ON)
if(NOT EXAMPLE_JIT)
  set(no_jit NO_JIT)
endif()

# A signature describes the arguments of one call. "*fp32" is a pointer to float, and "i32" is a
# 32-bit integer. ":16" is a hint that the address or the integer is a multiple of 16. The 256 in
# softmax's signatures is the value of BLOCK.
foreach(type fp32 fp16 bf16)
  set(matrix "*${type}:16")
  list(APPEND matmul_signatures "${matrix}, ${matrix}, ${matrix}, i32:16, i32:16, i32:16")
  list(APPEND softmax_signatures "${matrix}, ${matrix}, i32:16, 256")
endforeach()

infini_add_jit_launcher(
  kernels
  ${no_jit}
  SOURCE matmul.py
  KERNEL matmul
  CONSTANTS TILE=64 DEPTH=16
  OPTIONS num_warps=4 num_stages=2
  SIGNATURES ${matmul_signatures}
)

# BLOCK is not set in CONSTANTS, so each call passes BLOCK as an argument.
infini_add_jit_launcher(
  kernels
  ${no_jit}
  SOURCE softmax.py
  KERNEL softmax
  SIGNATURES ${softmax_signatures}
)

add_executable(softmax_matmul main.cc)
target_link_libraries(softmax_matmul PRIVATE kernels)
install(TARGETS softmax_matmul)

enable_testing()
infini_add_test(NAME softmax_matmul COMMAND softmax_matmul)
