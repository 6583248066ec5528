cmake_minimum_required(VERSION 3.22)
project(overlap CXX)

find_package(InfiniBuild CONFIG REQUIRED)

foreach(
  kernel
  mirror
  fill
  late_reader
  add_up
  leaves
  described
  reads_early
)
  infini_add_jit_launcher(ours SOURCE links.py KERNEL ${kernel} OVERLAP)
endforeach()
infini_add_jit_launcher(
  ours
  SOURCE links.py
  KERNEL mirror
  NAME mirror_with
  FROM_CALLER num_ctas launch_cooperative_grid launch_pdl
  OVERLAP
)

# These kernels stand for neighbours that have no OVERLAP.
infini_add_jit_launcher(theirs SOURCE links.py KERNEL mirror)
infini_add_jit_launcher(theirs SOURCE links.py KERNEL reads_early OPTIONS launch_pdl=True)

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE ours theirs)
