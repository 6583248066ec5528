cmake_minimum_required(VERSION 3.22)
project(takes CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(MORE "" CACHE STRING "More arguments for gather and spread, such as a RECORDING")
infini_add_jit_launcher(kernels SOURCE takes.py KERNEL gather ${MORE})
infini_add_jit_launcher(kernels SOURCE takes.py KERNEL spread ${MORE})
foreach(
  kernel
  mixed
  shaped
  keyed
  split
  saved
  blocked
  typed
)
  infini_add_jit_launcher(kernels SOURCE takes.py KERNEL ${kernel})
endforeach()

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels)
