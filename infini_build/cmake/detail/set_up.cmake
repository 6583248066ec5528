include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/infinirt.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/python.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rt_target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# If InfiniRT is found after us, its headers and our headers define the same types.
function(_infini_build_warn_of_late_infinirt)
  _infini_build_find_infinirt(infinirt)
  if(infinirt)
    _infini_build_message(
      WARNING
      "InfiniRT was found after InfiniBuild, so the headers of both define the same types.\n  Call find_package(InfiniRT) first. InfiniBuild then uses InfiniRT's headers."
    )
  endif()
endfunction()

# InfiniRT's package has defined CMake's CUDA:: targets, perhaps from a different toolkit.
function(_infini_build_note_other_toolkit)
  _infini_build_get(root CUDA_ROOT)
  if(NOT root OR NOT TARGET CUDA::cudart OR NOT CUDAToolkit_BIN_DIR OR InfiniBuild_FIND_QUIETLY)
    return()
  endif()
  file(REAL_PATH "${root}/bin" ours)
  file(REAL_PATH "${CUDAToolkit_BIN_DIR}" theirs)
  if(NOT ours STREQUAL theirs)
    message(
      STATUS
      "InfiniBuild: InfiniRT found the CUDA toolkit of ${theirs}, but will link the toolkit in ${root} "
      "instead. If you link CUDA:: targets yourself, configure a new build directory with "
      "-DCUDAToolkit_ROOT=${root}."
    )
  endif()
endfunction()

# Prints which device was chosen, and which other devices could not be used.
function(_infini_build_report_device status notice warning)
  if(NOT InfiniBuild_FIND_QUIETLY)
    string(REPLACE "\n" "\n-- InfiniBuild: " status "${status}")
    message(STATUS "InfiniBuild: ${status}")
  endif()
  # Unlike a warning, a notice has no call stack. Unlike a status, QUIET does not hide it.
  if(notice)
    message(NOTICE "InfiniBuild: ${notice}")
  endif()
  if(warning)
    _infini_build_message(WARNING "${warning}")
  endif()
endfunction()

# Runs Python to choose the device and write its headers, once for each configure.
function(_infini_build_set_up)
  _infini_build_get(directory DIRECTORY)
  if(directory)
    return()
  endif()
  set(INFINI_DEVICE "" CACHE STRING "Such as cpu, nvidia or hygon. Empty means: detect it")
  set(INFINI_ARCHITECTURES "" CACHE STRING "Such as gfx928;gfx936. Empty means: detect them")
  set(INFINI_JIT_PYTHON "" CACHE STRING "The Python that has Triton. Empty means: infini-build's")
  set(INFINI_HYGON_API "" CACHE STRING "cuda or hip. Empty means: cuda, if DTK has that layer")
  option(AUTO_DETECT_DEVICES "Build for the accelerator that is present" ON)
  option(INFINI_BUILD_CACHE "Share compiled variants and our runtime between builds" ON)
  option(INFINI_RPATH "Give binaries a run path that finds the toolkit" ON)

  _infini_build_find_infinirt(infinirt)
  if(infinirt)
    get_property(_INFINI_BUILD_INFINIRT TARGET ${infinirt} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    string(
      REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>"
      "\\1"
      _INFINI_BUILD_INFINIRT
      "${_INFINI_BUILD_INFINIRT}"
    )
    set_property(GLOBAL PROPERTY _INFINI_BUILD_INFINIRT_INCLUDES "${_INFINI_BUILD_INFINIRT}")
  else()
    cmake_language(DEFER CALL _infini_build_warn_of_late_infinirt)
  endif()
  set_property(GLOBAL PROPERTY _INFINI_BUILD_INFINIRT ${infinirt})

  set(directory "${CMAKE_BINARY_DIR}/infini-build")
  _infini_build_ask_python(configure "${directory}/found.cmake")
  include("${directory}/found.cmake")

  foreach(name IN LISTS found_NAMES)
    set_property(GLOBAL PROPERTY _INFINI_BUILD_${name} "${found_${name}}")
  endforeach()
  set(_INFINI_BUILD_DEVICE "${found_DEVICE}" CACHE INTERNAL "The device last chosen")
  set(_INFINI_BUILD_DEVICE_SUMMARY "${found_DEVICE_SUMMARY}" CACHE INTERNAL "A line about it")
  set(_INFINI_BUILD_EARLIER "${found_EARLIER}" CACHE INTERNAL "Its toolkit and cards")
  set(_INFINI_BUILD_CARD_FACTS "${found_CARD_FACTS}" CACHE INTERNAL "The facts of those cards")
  set(_INFINI_BUILD_ASKED "${found_ASKED}" CACHE INTERNAL "The srun options that found them")
  # After an upgrade, the headers and the worker are written again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${found_PACKAGE_FILES})

  _infini_build_report_device("${found_STATUS}" "${found_NOTICE}" "${found_WARNING}")

  _infini_build_add_rt_target(problem "this project" "${directory}/include" "${infinirt}")
  if(problem)
    _infini_build_message(FATAL_ERROR "${problem}")
  endif()
  if(infinirt)
    _infini_build_complete_infinirt(${infinirt} "${directory}/include")
    _infini_build_note_other_toolkit()
  endif()
endfunction()
