cmake_minimum_required(VERSION 3.22)
project(stacks CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(DRAWN "" CACHE FILEPATH "The file that has the kernels")
set(KERNELS "" CACHE STRING "The kernels to build")
set(calls "")
foreach(kernel IN LISTS KERNELS)
  infini_add_jit_launcher(kernels SOURCE "${DRAWN}" KERNEL ${kernel})
  string(APPEND calls "#include <kernels/${kernel}.h>\nSTACK(${kernel})\n")
endforeach()
file(GENERATE OUTPUT stacks.h CONTENT "${calls}")

add_executable(scenarios scenarios.cc)
target_include_directories(scenarios PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(scenarios PRIVATE kernels)
