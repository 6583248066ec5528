cmake_minimum_required(VERSION 3.22)
project(pruning CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(MORE "" CACHE STRING "More arguments for the launcher of divides, such as a RECORDING")
infini_add_jit_launcher(kernels SOURCE pruning.py KERNEL divides ${MORE})
infini_add_jit_launcher(kernels SOURCE pruning.py KERNEL picky SIGNATURES "*i32:16, i32:16")
foreach(kernel unkeyed refused unpruned ranked)
  infini_add_jit_launcher(kernels SOURCE pruning.py KERNEL ${kernel})
endforeach()

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels)
