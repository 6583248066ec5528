cmake_minimum_required(VERSION 3.22)
project(template CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# Makes kernels::scale, in <kernels/scale.h>. The signature is compiled now. Any
# other call is compiled when it is made, unless you add NO_JIT.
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
