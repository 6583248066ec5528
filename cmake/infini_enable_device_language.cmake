include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")

# Sets what enable_language(CUDA) reads, in the caller's directory.
function(_infini_build_prepare_device_language)
  foreach(
    name
    DEVICE
    API
    TOOLKIT_ROOT
    NO_TARGET
    ENVIRONMENT
    PROGRAM_PATH
  )
    _infini_build_get(found_${name} ${name})
  endforeach()
  foreach(name COMPILER LAUNCHER ARCHITECTURES FLAGS)
    _infini_build_get(found_${name} CUDA_${name})
  endforeach()
  if(NOT found_LAUNCHER)
    _infini_build_message(
      FATAL_ERROR
      "infini_enable_device_language supports nvidia and hygon, and this build is for ${found_DEVICE}.\n  Enable that vendor's compiler yourself, under if(InfiniBuild_DEVICE STREQUAL ${found_DEVICE})."
    )
  elseif(found_API STREQUAL "hip")
    _infini_build_message(
      FATAL_ERROR
      ".cu sources need DTK's CUDA compatibility layer, and this build uses HIP.\n  Use a DTK that has that layer, and do not set INFINI_HYGON_API to hip."
    )
  elseif(NOT found_COMPILER)
    _infini_build_message(
      FATAL_ERROR
      "The toolkit in ${found_TOOLKIT_ROOT} has no nvcc.\n  Install its compiler, or choose another toolkit."
    )
  elseif(found_NO_TARGET)
    _infini_build_message(FATAL_ERROR "${found_NO_TARGET}")
  endif()

  # CMake runs the compiler while it configures. A build gets the launcher.
  foreach(setting IN LISTS found_ENVIRONMENT)
    string(REGEX MATCH "^([^=]*)=(.*)$" setting "${setting}")
    set(ENV{${CMAKE_MATCH_1}} "${CMAKE_MATCH_2}")
  endforeach()
  list(JOIN found_PROGRAM_PATH ":" path)
  set(ENV{PATH} "${path}:$ENV{PATH}")
  foreach(tool COMPILER LINKER)
    set(CMAKE_CUDA_${tool}_LAUNCHER ${found_LAUNCHER} ${CMAKE_CUDA_${tool}_LAUNCHER} PARENT_SCOPE)
  endforeach()

  set(CMAKE_CUDA_COMPILER "${found_COMPILER}" CACHE FILEPATH "The toolkit's compiler")
  if(NOT DEFINED CMAKE_CUDA_STANDARD)
    set(CMAKE_CUDA_STANDARD 17 PARENT_SCOPE)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${found_ARCHITECTURES}" PARENT_SCOPE)
  # DTK has no static runtime for CMake's checks to link.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared PARENT_SCOPE)
  if(found_DEVICE STREQUAL "hygon")
    set(CMAKE_CUDA_FLAGS "$ENV{CUDAFLAGS}" CACHE STRING "Flags for the CUDA compiler")
    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} ${found_FLAGS}" PARENT_SCOPE)
    set(CMAKE_CUDA_COMPILER_WORKS TRUE PARENT_SCOPE)
    set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF PARENT_SCOPE)
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF PARENT_SCOPE)
  endif()
endfunction()

# Enables .cu sources, in this directory and below, with the chosen toolkit's
# compiler. Targets that have them link InfiniBuild::rt. For the CPU it does
# nothing, and CMake passes .cu sources over. See docs/cmake.md.
macro(infini_enable_device_language)
  _infini_build_get(_infini_build_device DEVICE)
  if(NOT _infini_build_device STREQUAL "cpu" AND NOT _infini_build_device_language)
    _infini_build_prepare_device_language()
    enable_language(CUDA)
    # InfiniBuild::rt brings the runtime, with its run path.
    set(CMAKE_CUDA_RUNTIME_LIBRARY None)
    set(_infini_build_device_language TRUE)
  endif()
endmacro()
