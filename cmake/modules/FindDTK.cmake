# find_package(DTK [<version>|<range>] [EXACT] [QUIET] [REQUIRED])
#
# Finds Hygon's DTK, whichever device the build is for. See docs/dtk.md for the
# search order.
#
# Targets: DTK::hip; and DTK::cuda_driver and DTK::cudart, if it has the CUDA
# compatibility layer. Each brings its headers and a run path.
#
# Results: DTK_FOUND, DTK_VERSION, DTK_ROOT_DIR, DTK_CUDA_ROOT,
# DTK_CUDA_LIBRARY_DIR and DTK_ARCHITECTURES.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)
include(FindPackageHandleStandardArgs)

# Keeps the search's own variables out of the caller's scope.
function(_infini_build_find_dtk)
  _infini_build_get(directory DIRECTORY)
  _infini_build_get(_INFINI_BUILD_DTK_IN_USE DTK_IN_USE)
  _infini_build_ask_python(find-dtk "${directory}/dtk/found.cmake")
  include("${directory}/dtk/found.cmake")

  set(DTK_ROOT_DIR "${found_ROOT_DIR}")
  set(DTK_VERSION "${found_VERSION}")
  set(reason "")
  if(found_REASON)
    string(REPLACE ";" "," reason "${found_REASON}")
    set(reason REASON_FAILURE_MESSAGE "${reason}")
  endif()
  find_package_handle_standard_args(
    DTK
    REQUIRED_VARS DTK_ROOT_DIR
    VERSION_VAR DTK_VERSION
    HANDLE_VERSION_RANGE
    ${reason}
  )
  set(DTK_FOUND ${DTK_FOUND} PARENT_SCOPE)
  if(NOT DTK_FOUND)
    return()
  endif()

  foreach(
    name
    ROOT_DIR
    VERSION
    CUDA_ROOT
    CUDA_LIBRARY_DIR
    ARCHITECTURES
  )
    set(DTK_${name} "${found_${name}}" PARENT_SCOPE)
  endforeach()
  # The build's own list may be one that it found on another node.
  _infini_build_get(device DEVICE)
  if(device STREQUAL "hygon")
    _infini_build_get(architectures ARCHITECTURES)
    set(DTK_ARCHITECTURES "${architectures}" PARENT_SCOPE)
  endif()
  set_property(GLOBAL PROPERTY _INFINI_BUILD_DTK_IN_USE "${DTK_ROOT_DIR}")
  set(_INFINI_BUILD_EARLIER_DTK "${DTK_ROOT_DIR}" CACHE INTERNAL "The DTK last found")

  foreach(part hip cuda_driver cudart)
    if(found_${part}_LIBRARIES AND NOT TARGET DTK::${part})
      add_library(DTK::${part} INTERFACE IMPORTED)
      set_property(
        TARGET DTK::${part}
        PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${found_${part}_INCLUDES}
      )
      _infini_build_link_toolkit(
        DTK::${part}
        SCRIPT "${directory}/dtk/${part}.ld"
        LIBRARIES ${found_${part}_LIBRARIES}
        LIBRARY_PATH ${found_LIBRARY_PATH}
        RUN_PATH ${found_RUN_PATH}
      )
    endif()
  endforeach()
  set_property(TARGET DTK::hip PROPERTY INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
endfunction()

_infini_build_find_dtk()
cmake_policy(POP)
