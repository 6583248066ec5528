# The project that `doctor` builds and runs.
cmake_minimum_required(VERSION 3.22)
project(check CXX)

find_package(InfiniBuild CONFIG REQUIRED)

add_executable(check check.cc)
target_link_libraries(check PRIVATE InfiniBuild::rt)

if(CHECK_LAUNCHER)
  infini_add_jit_launcher(
    kernels
    SOURCE add.py
    KERNEL add
    SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32:16"
  )
  infini_add_jit_launcher(kernels SOURCE dot.py KERNEL square_tile)
  target_link_libraries(check PRIVATE kernels)
  target_compile_definitions(check PRIVATE CHECK_LAUNCHER)
endif()
