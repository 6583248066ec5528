cmake_minimum_required(VERSION 3.22)
project(rules CXX)

find_package(InfiniBuild CONFIG REQUIRED)

infini_add_jit_launcher(kernels SOURCE ruled.py KERNEL ruled)

add_executable(signatures signatures.cc)
target_link_libraries(signatures PRIVATE kernels)
