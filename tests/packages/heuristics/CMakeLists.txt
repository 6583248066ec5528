cmake_minimum_required(VERSION 3.22)
project(heuristics CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(DRAWN "" CACHE FILEPATH "The kernel file that the test generated at random")
infini_add_jit_launcher(kernels SOURCE "${DRAWN}" KERNEL drawn)
infini_add_jit_launcher(kernels SOURCE written.py KERNEL written)
infini_add_jit_launcher(kernels SOURCE written.py KERNEL failing)

add_executable(outcomes outcomes.cc)
target_link_libraries(outcomes PRIVATE kernels)
