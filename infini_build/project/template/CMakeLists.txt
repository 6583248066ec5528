cmake_minimum_required(VERSION 3.22)
project(template CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# Generates the C++ function kernels::scale, in the header <kernels/scale.h>. The build
# compiles the kernel for each signature in SIGNATURES. A call with another signature is
# compiled at run time, unless you add NO_JIT.
infini_add_jit_launcher(
  kernels
  SOURCE scale.py
  KERNEL scale
  CONSTANTS BLOCK=256
  SIGNATURES "*fp32:16, fp32, i32"
)

add_executable(scale_test scale_test.cc)
target_link_libraries(scale_test PRIVATE kernels)
install(TARGETS scale_test)

enable_testing()
infini_add_test(NAME scale COMMAND scale_test)
