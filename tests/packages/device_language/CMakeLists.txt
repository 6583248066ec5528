cmake_minimum_required(VERSION 3.22)
project(device_language CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# DTK's compiler does not support separable compilation.
set(CMAKE_CUDA_SEPARABLE_COMPILATION ${WANT_SEPARABLE})
infini_enable_device_language()
infini_enable_device_language()

infini_add_jit_launcher(
  kernels
  SOURCE ../launcher/kernels.py
  KERNEL put
  DEVICE cpu
  SIGNATURES "*fp32, fp32"
  NO_JIT
)

add_executable(squares squares.cu)
target_link_libraries(squares PRIVATE kernels)
