# find_package(DTK [<version>|<range>] [EXACT] [QUIET] [REQUIRED])
#
# Finds Hygon's DTK, even if the build is for another device. This module does not need
# find_package(InfiniBuild). See docs/dtk.md for the search order.
#
# Targets: DTK::hip is always defined. DTK::cuda_driver and DTK::cudart are defined if
# the DTK has the CUDA compatibility layer. Each target adds its include directories and
# a run path.
#
# Result variables: DTK_FOUND, DTK_VERSION, DTK_ROOT_DIR, DTK_CUDA_ROOT,
# DTK_CUDA_LIBRARY_DIR and DTK_ARCHITECTURES.

if(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/../detail/run.py")
  message(
    FATAL_ERROR
    "A copy of FindDTK.cmake cannot work outside infini-build. Add its directory to "
    "CMAKE_MODULE_PATH instead: $(infini-build --cmake-dir)/modules"
  )
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)
include(FindPackageHandleStandardArgs)
include("${CMAKE_CURRENT_LIST_DIR}/../detail/dtk_targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../detail/python.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../infini_install_dtk_targets.cmake")

# Keeps the search's own variables out of the caller's scope.
function(_infini_build_find_dtk)
  _infini_build_get(device DEVICE)
  if(device STREQUAL "hygon")
    _infini_build_get(_INFINI_BUILD_DTK_IN_USE TOOLKIT_ROOT)
  else()
    _infini_build_get(_INFINI_BUILD_DTK_IN_USE DTK_IN_USE)
  endif()
  set(script "${CMAKE_BINARY_DIR}/infini-build/dtk/found.cmake")
  _infini_build_ask_python(find-dtk "${script}")
  include("${script}")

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
  # Use the build's architectures, because they may have been detected on another node.
  if(device STREQUAL "hygon")
    _infini_build_get(architectures ARCHITECTURES)
    set(DTK_ARCHITECTURES "${architectures}" PARENT_SCOPE)
  endif()
  set_property(GLOBAL PROPERTY _INFINI_BUILD_DTK_IN_USE "${DTK_ROOT_DIR}")
  set(_INFINI_BUILD_EARLIER_DTK "${DTK_ROOT_DIR}" CACHE INTERNAL "The DTK last found")

  file(READ "${script}" results)
  set_property(GLOBAL PROPERTY _INFINI_BUILD_DTK_RESULTS "${results}")
  _infini_build_add_dtk_targets()
endfunction()

_infini_build_find_dtk()
cmake_policy(POP)
