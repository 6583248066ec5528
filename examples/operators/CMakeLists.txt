cmake_minimum_required(VERSION 3.22)
project(Operators VERSION 1.0 LANGUAGES CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# The same kernel for each device: cpu_kernels, and hygon_kernels or another.
foreach(type fp32 fp16 bf16)
  list(APPEND signatures "*${type}:16, *${type}:16, *${type}:16, i32:16")
endforeach()
foreach(device IN LISTS InfiniBuild_DEVICES)
  infini_add_jit_launcher(
    ${device}_kernels
    SOURCE src/add.py
    KERNEL add
    CONSTANTS BLOCK=1024
    SIGNATURES ${signatures}
    DEVICE ${device}
    NO_JIT
  )
  list(APPEND launchers ${device}_kernels)
endforeach()

# A device whose marker is not included here would be missing from the dispatch.
list(TRANSFORM InfiniBuild_DEVICE_MARKERS REPLACE "(.+)" "#include <\\1>" OUTPUT_VARIABLE markers)
list(JOIN markers "\n" markers)
configure_file(src/dispatch.cc.in dispatch.cc @ONLY)

add_library(operators SHARED "${PROJECT_BINARY_DIR}/dispatch.cc")
target_include_directories(operators PUBLIC include PRIVATE src)
target_link_libraries(operators PUBLIC InfiniBuild::rt PRIVATE ${launchers})

infini_install_package(Operators TARGETS operators)

enable_testing()
add_subdirectory(tests)
