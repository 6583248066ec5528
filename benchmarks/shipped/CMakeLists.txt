cmake_minimum_required(VERSION 3.22)
project(shipped_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# These are the signatures of calls whose sizes are all 4,096.
set(half "*fp16:16, *fp16:16, *fp16:16")
set(matmul "${half}, i32:16, i32:16, i32:16, i32:16, i32:1, i32:16, i32:1, i32:16, i32:1")
set(attention "${half}, *fp16:16, *fp32:16, i32:16, i32:16, i32:16, i32:16")
foreach(kernel matmul attention)
  infini_add_jit_launcher(jit SOURCE kernels.py KERNEL ${kernel})
  infini_add_jit_launcher(shipped NO_JIT SOURCE kernels.py KERNEL ${kernel} SIGNATURES ${${kernel}})
endforeach()

set(shipped NO_JIT)
foreach(target jit shipped)
  infini_add_operator(
    ${target}
    ${${target}}
    SOURCE ../../examples/decode_attention/attention.py
    FUNCTION decode_attention
    ARGUMENTS "q: fp32[B, H, 32]" "k: fp32[B, H, T, 32]" "v: fp32[B, H, T, 32]"
    RESULTS out
    WHERE "T <= 4096"
  )
endforeach()

add_executable(shipped_bench main.cc)
target_link_libraries(shipped_bench PRIVATE jit shipped)
