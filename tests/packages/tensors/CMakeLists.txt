# The test adds dltensor.h, from the manual.
cmake_minimum_required(VERSION 3.22)
project(tensors CXX)

find_package(InfiniBuild CONFIG REQUIRED)
infini_add_jit_launcher(kernels SOURCE peek.py KERNEL peek NAMESPACE tensors)

add_executable(tensors main.cc)
target_link_libraries(tensors PRIVATE kernels)
