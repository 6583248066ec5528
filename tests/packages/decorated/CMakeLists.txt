cmake_minimum_required(VERSION 3.22)
project(decorated CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(FREEZE "" CACHE STRING "What the kernels that can be recorded are given, such as NO_JIT")
foreach(kernel total bump count spin)
  infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL ${kernel} ${FREEZE})
endforeach()
set(FREEZE_PRUNED "" CACHE STRING "The same, for the kernel that has pruners")
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL pruned ${FREEZE_PRUNED})
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL crowded)
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL tile)
infini_add_jit_launcher(
  kernels
  SOURCE decorated.py
  KERNEL applied
  CONSTANTS FUNCTION=twice "SHAPE=(4, 8)"
)

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels)
