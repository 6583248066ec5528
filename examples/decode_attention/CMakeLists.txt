cmake_minimum_required(VERSION 3.22)
project(decode_attention CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# With OFF, the build compiles every kernel, and the program needs no Python.
option(EXAMPLE_JIT "Compile the kernels when the program runs" ON)
if(NOT EXAMPLE_JIT)
  set(no_jit NO_JIT)
endif()

# B, H and T may change from call to call. Only the build needs PyTorch.
infini_add_operator(
  ops
  ${no_jit}
  SOURCE attention.py
  FUNCTION decode_attention
  ARGUMENTS "q: fp32[B, H, 32]" "k: fp32[B, H, T, 32]" "v: fp32[B, H, T, 32]"
  RESULTS out
  WHERE "T <= 512"
)

add_executable(decode_attention main.cc)
target_link_libraries(decode_attention PRIVATE ops)
install(TARGETS decode_attention)

enable_testing()
infini_add_test(NAME decode_attention COMMAND decode_attention)
