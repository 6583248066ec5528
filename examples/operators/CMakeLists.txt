cmake_minimum_required(VERSION 3.22)
project(Operators VERSION 1.0 LANGUAGES CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# In a signature, ":16" is a hint that an address or an integer is a multiple of 16. With NO_JIT,
# the build also embeds a variant without hints for each signature, so any size and address work.
foreach(type fp32 fp16 bf16)
  list(APPEND signatures "*${type}:16, *${type}:16, *${type}:16, i32:16")
endforeach()

# Generate a launcher of the same kernel for each device in the build. The targets are cpu_kernels
# and, if the build has an accelerator, a target such as hygon_kernels.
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

# A device's marker is a header that makes infini::rt::DeviceEnabled true for that device.
# dispatch.cc includes every marker, because it dispatches only to the enabled devices.
list(TRANSFORM InfiniBuild_DEVICE_MARKERS REPLACE "(.+)" "#include <\\1>" OUTPUT_VARIABLE markers)
list(JOIN markers "\n" markers)
configure_file(src/dispatch.cc.in dispatch.cc @ONLY)

add_library(operators SHARED "${PROJECT_BINARY_DIR}/dispatch.cc")
target_include_directories(operators PUBLIC include PRIVATE src)
target_link_libraries(operators PUBLIC InfiniBuild::rt PRIVATE ${launchers})

# After installation, other projects can call find_package(Operators), as tests/consumer does.
infini_install_package(Operators TARGETS operators)

enable_testing()
add_subdirectory(tests)
