# The project that `doctor` builds and runs.
cmake_minimum_required(VERSION 3.22)
project(trial CXX)

find_package(InfiniBuild CONFIG REQUIRED)

add_executable(trial trial.cc)
target_link_libraries(trial PRIVATE InfiniBuild::rt)

if(TRIAL_LAUNCHER)
  infini_add_jit_launcher(
    kernels
    SOURCE add.py
    KERNEL add
    SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32:16"
  )
  target_link_libraries(trial PRIVATE kernels)
  target_compile_definitions(trial PRIVATE TRIAL_LAUNCHER)
endif()
