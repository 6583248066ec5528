cmake_minimum_required(VERSION 3.22)
project(vector_add CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# With OFF, the program uses only the variants that the build embeds, and needs no Python.
option(EXAMPLE_JIT "Compile missing variants when the program runs" ON)
if(NOT EXAMPLE_JIT)
  set(no_jit NO_JIT)
endif()

# The build compiles this signature. A call with another signature is compiled at run time.
infini_add_jit_launcher(
  kernels
  ${no_jit}
  SOURCE add.py
  KERNEL add
  CONSTANTS BLOCK=1024
  SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32:16"
)

add_executable(vector_add main.cc)
target_link_libraries(vector_add PRIVATE kernels)
install(TARGETS vector_add)

enable_testing()
infini_add_test(NAME vector_add COMMAND vector_add)
