cmake_minimum_required(VERSION 3.22)
project(norms CXX)

find_package(InfiniBuild CONFIG REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE native.cc)
install(TARGETS _native DESTINATION norms)

# In a signature, ":16" is a hint that an address or an integer is a multiple of 16. With NO_JIT,
# the build also embeds a variant without hints for each signature, so any width and address work.
foreach(type fp32 fp16 bf16)
  list(APPEND signatures "*${type}:16, *${type}:16, *${type}:16, i32:16, fp32")
endforeach()

# Generates the launcher for one device, and links the launcher into the extension module. NO_JIT
# means that nothing is compiled at run time, so the wheel does not need Triton.
function(embed target device)
  infini_add_jit_launcher(
    ${target}
    NO_JIT
    DEVICE ${device}
    SOURCE rms_norm.py
    KERNEL rms_norm
    CONSTANTS BLOCK=1024
    SIGNATURES ${signatures}
  )
  target_link_libraries(_native PRIVATE ${target})
endfunction()

embed(on_cpu cpu)
if(NOT InfiniBuild_DEVICE STREQUAL "cpu")
  embed(on_card ${InfiniBuild_DEVICE})
  target_compile_definitions(_native PRIVATE NORMS_ON_CARD)
endif()
