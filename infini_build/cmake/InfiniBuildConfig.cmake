# find_package(InfiniBuild CONFIG)
#
# Chooses the device and generates the headers for that device. Defines the target
# InfiniBuild::rt and the commands whose names start with infini_. You can call it many
# times, from any directory. See docs/cmake.md.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(InfiniBuild_FOUND FALSE)
  set(
    InfiniBuild_NOT_FOUND_MESSAGE
    "InfiniBuild needs CMake 3.22 or later. Install it: pip install cmake"
  )
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)

include("${CMAKE_CURRENT_LIST_DIR}/detail/set_up.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/infini_add_jit_launcher.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/infini_add_operator.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/infini_add_test.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/infini_enable_device_language.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/infini_install_package.cmake")

if(NOT "${CMAKE_CURRENT_LIST_DIR}/modules" IN_LIST CMAKE_MODULE_PATH)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")
endif()

_infini_build_set_up()
foreach(_infini_build_name DEVICE DEVICES ARCHITECTURES DEVICE_MARKERS)
  _infini_build_get(InfiniBuild_${_infini_build_name} ${_infini_build_name})
endforeach()
unset(_infini_build_name)

cmake_policy(POP)
