cmake_minimum_required(VERSION 3.22)
project(ninetoothed CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(FACTS "" CACHE STRING "The values for CARD")
foreach(kernel fixed tuned)
  infini_add_jit_launcher(
    kernels
    SOURCE centre.py
    KERNEL ${kernel}
    CARD ${FACTS}
    SIGNATURES "*fp32:16, i32, i32, i32, i32:1, *fp32:16, i32, i32, i32, i32:1, fp32"
  )
endforeach()

add_executable(check check.cc)
target_link_libraries(check PRIVATE kernels)
