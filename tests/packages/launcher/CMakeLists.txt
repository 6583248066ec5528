cmake_minimum_required(VERSION 3.22)
project(launcher CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(hinted "*fp32:16, *fp32:16, *fp32:16, i32:16")
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL add
  CONSTANTS BLOCK=1024
  OPTIONS num_warps=4 waves_per_eu=2
  SIGNATURES "${hinted}"
)
infini_add_jit_launcher(
  frozen
  SOURCE kernels.py
  KERNEL add
  CONSTANTS BLOCK=1024
  NO_JIT
  SIGNATURES "${hinted}" "*fp32:16, *fp32:16, *fp32:16, i32:1" "*i32, *i32, *i32, i64"
)
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL put
  NAME put_plain
  DO_NOT_SPECIALIZE value
  FROM_CALLER num_warps
)
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL choose
  NAME fixed
  NAMESPACE outer::inner
  CONSTANTS
    [=[MODE='a, \'b\'; "$c" \\ [中
']=]
    TYPE=tl.int32
)
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL choose
  SIGNATURES [=[*fp32:16, 'a, \'b\'; "$c" \\ [中\n']=] "*fp32:16, 1e-7"
)
foreach(
  kernel
  scale
  annotated
  put
  first
  awkward
  bump
  where
  rendezvous
  fragile
  square
  reverse
  copy_rows
)
  infini_add_jit_launcher(kernels SOURCE kernels.py KERNEL ${kernel})
endforeach()
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL decorated
  NO_AUTOTUNE
  CONSTANTS BLOCK=32
  FROM_CALLER EXTRA
)
infini_add_jit_launcher(
  kernels
  SOURCE kernels.py
  KERNEL square
  NAME square_with
  FROM_CALLER num_ctas launch_cooperative_grid launch_pdl
)
infini_add_jit_launcher(on-host SOURCE kernels.py KERNEL put DEVICE cpu)

add_executable(scenarios main.cc arguments.cc variants.cc devices.cc)
target_link_libraries(scenarios PRIVATE kernels frozen on-host)
target_link_options(scenarios PRIVATE LINKER:--wrap=pthread_mutex_lock)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(scenarios PRIVATE SANITIZED)
endif()

add_library(plugin MODULE plugin.cc)
target_link_libraries(plugin PRIVATE frozen)
