cmake_minimum_required(VERSION 3.22)
project(batches CXX)

find_package(InfiniBuild CONFIG REQUIRED)

foreach(
  kernel
  mix
  paired
  summed
  tiled
  own_tiles
)
  infini_add_jit_launcher(kernels SOURCE steps.py KERNEL ${kernel} ${MORE})
endforeach()
infini_add_jit_launcher(
  kernels
  SOURCE steps.py
  KERNEL mix
  NAME mix_with
  FROM_CALLER num_ctas launch_cooperative_grid launch_pdl ${MORE}
)
infini_add_jit_launcher(on_host SOURCE steps.py KERNEL mix DEVICE cpu)

# This shared library has its own copy of the runtime.
infini_add_jit_launcher(theirs SOURCE steps.py KERNEL mix)
add_library(library SHARED library.cc)
target_link_libraries(library PRIVATE theirs)

add_executable(scenarios scenarios.cc random.cc)
target_link_libraries(scenarios PRIVATE kernels on_host library)
