cmake_minimum_required(VERSION 3.22)
project(doubler CXX)

find_package(InfiniBuild CONFIG REQUIRED)
infini_add_jit_launcher(kernels SOURCE twice.py KERNEL twice NO_JIT SIGNATURES "*i32")

add_library(doubler_static STATIC doubler.cc)
add_library(doubler_shared SHARED doubler.cc)
foreach(target doubler_static doubler_shared)
  target_include_directories(${target} PUBLIC .)
  target_link_libraries(${target} PRIVATE kernels)
endforeach()
infini_install_package(Doubler TARGETS doubler_static doubler_shared)
