cmake_minimum_required(VERSION 3.22)
project(decorated CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(FREEZE "" CACHE STRING "More arguments for the recordable launchers, such as NO_JIT")
foreach(kernel total bump count spin)
  infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL ${kernel} ${FREEZE})
endforeach()
set(FREEZE_PRUNED "" CACHE STRING "More arguments for the launcher of pruned")
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL pruned ${FREEZE_PRUNED})
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL crowded)
infini_add_jit_launcher(kernels SOURCE decorated.py KERNEL tile)
infini_add_jit_launcher(
  kernels
  SOURCE decorated.py
  KERNEL applied
  CONSTANTS FUNCTION=twice "SHAPE=(4, 8)"
)
infini_add_jit_launcher(
  kernels
  SOURCE decorated.py
  KERNEL bare
  CONFIGS "BLOCK=32, DTYPE=tl.float32" "BLOCK=64, DTYPE=fp32, num_warps=2, sched_latency=mmac5-ds6"
  TUNE_BY n
  RESET_TO_ZERO out
  RESTORE_VALUE data
)

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels)
