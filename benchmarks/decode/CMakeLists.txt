cmake_minimum_required(VERSION 3.22)
project(decode_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(plain "")
set(overlapped OVERLAP)
foreach(target plain overlapped)
  foreach(
    kernel
    embed
    norm
    project
    rotate
    remember
    attend
    gate
    choose
  )
    infini_add_jit_launcher(${target} SOURCE kernels.py KERNEL ${kernel} ${${target}})
  endforeach()
endforeach()

add_executable(decode_bench main.cc)
target_link_libraries(decode_bench PRIVATE plain overlapped)
