cmake_minimum_required(VERSION 3.22)
project(language CXX)

find_package(InfiniBuild CONFIG REQUIRED)

infini_add_jit_launcher(
  kernels
  SOURCE dispatch.py
  KERNEL dispatch
  OPTIONS debug=True sanitize_overflow=False
)

add_library(bridge MODULE bridge.cc)
target_link_libraries(bridge PRIVATE kernels)
