cmake_minimum_required(VERSION 3.22)
project(launch_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)

foreach(kernel narrow wide)
  infini_add_jit_launcher(k SOURCE kernels.py KERNEL ${kernel})
endforeach()
infini_add_jit_launcher(k SOURCE kernels.py KERNEL tuned)
infini_add_jit_launcher(k SOURCE matmul.py KERNEL matmul)
infini_add_jit_launcher(
  k
  SOURCE kernels.py
  KERNEL narrow
  NAME embedded
  SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32"
)

add_executable(launch_bench main.cc)
target_link_libraries(launch_bench PRIVATE k ${CMAKE_DL_LIBS})
