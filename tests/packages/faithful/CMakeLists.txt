cmake_minimum_required(VERSION 3.22)
project(faithful CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(MORE "" CACHE STRING "More arguments for the launcher of fitted, such as a RECORDING")
infini_add_jit_launcher(kernels SOURCE faithful.py KERNEL fitted ${MORE})
infini_add_jit_launcher(kernels SOURCE faithful.py KERNEL step)
infini_add_jit_launcher(kernels SOURCE faithful.py KERNEL seen)
infini_add_jit_launcher(kernels SOURCE faithful.py KERNEL fields CONSTANTS finish=twice)
infini_add_jit_launcher(kernels SOURCE faithful.py KERNEL objects CONSTANTS WALL=Side.RIGHT)

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels)
