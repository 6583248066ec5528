cmake_minimum_required(VERSION 3.22)
project(flags CXX)

find_package(InfiniBuild CONFIG REQUIRED)

infini_add_jit_launcher(kernels SOURCE report.py KERNEL report)

# Each item is the compiler flags of one program. The programs are caller0, caller1 and so on.
set(CALLERS "-O0" CACHE STRING "")
set(number 0)
foreach(flags IN LISTS CALLERS)
  add_library(calls${number} OBJECT calls.cc)
  target_compile_definitions(calls${number} PRIVATE CALLS=Calls${number})
  target_compile_options(calls${number} PRIVATE "SHELL:${flags}")
  target_link_libraries(calls${number} PUBLIC kernels)
  add_executable(caller${number} main.cc)
  target_compile_definitions(caller${number} PRIVATE FIRST=Calls${number} SECOND=Calls${number})
  target_link_libraries(caller${number} PRIVATE calls${number})
  math(EXPR number "${number} + 1")
endforeach()

# This program links the code of the first two callers together.
if(TARGET calls1)
  add_executable(mixed main.cc)
  target_compile_definitions(mixed PRIVATE FIRST=Calls0 SECOND=Calls1)
  target_link_libraries(mixed PRIVATE calls0 calls1)
endif()
