cmake_minimum_required(VERSION 3.22)
project(cpu_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)
find_package(Threads REQUIRED)

infini_add_jit_launcher(
  kernels
  DEVICE cpu
  SOURCE kernels.py
  KERNEL add
  CONSTANTS BLOCK=1024
  SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32:16"
)
infini_add_jit_launcher(kernels DEVICE cpu SOURCE kernels.py KERNEL softmax CONSTANTS BLOCK=1024)
infini_add_jit_launcher(
  kernels
  DEVICE cpu
  SOURCE kernels.py
  KERNEL matmul
  CONSTANTS BLOCK_M=64 BLOCK_N=64 BLOCK_K=32
)
infini_add_jit_launcher(
  kernels
  DEVICE cpu
  SOURCE kernels.py
  KERNEL matmul
  NAME large_matmul
  CONSTANTS BLOCK_M=64 BLOCK_N=64 BLOCK_K=64
)

add_executable(cpu_bench main.cc)
# The kernels are compared with plain loops, which must be optimised in every build type.
target_compile_options(cpu_bench PRIVATE -O3)
target_link_libraries(cpu_bench PRIVATE kernels Threads::Threads)

add_executable(first_bench first.cc)
target_link_libraries(first_bench PRIVATE kernels)
