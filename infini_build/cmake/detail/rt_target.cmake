# Each installed package has a copy of this file, so this file includes no other file.
#
# These functions read the caller's found_* variables, which our Python code computes in
# project/for_cmake/configure.py and in find_dtk.py.
include_guard(GLOBAL)

# Makes an imported target link a toolkit's libraries, which are the remaining arguments.
# `script` is the path of the linker script to write. found_RUN_PATH says how binaries
# store found_LIBRARY_PATH:
#   STRONG  as DT_RPATH, which overrides LD_LIBRARY_PATH and applies to indirect libraries
#   PLAIN   as the linker's default kind of run path
#   NONE    not at all
function(_infini_build_link_toolkit target script)
  # A linker script hides the libraries from CMake. Otherwise CMake would add their
  # directories to the run path, even the directory of a stub library, and would remove
  # those directories at install time.
  list(JOIN ARGN "\" \"" needed)
  set(text "INPUT(\"${needed}\")\n")
  foreach(library IN LISTS found_OPTIONAL_LIBRARIES)
    string(APPEND text "INPUT(AS_NEEDED(\"${library}\"))\n")
  endforeach()
  file(CONFIGURE OUTPUT "${script}" CONTENT "@text@" @ONLY)
  target_link_libraries(${target} INTERFACE "${script}")

  # LINKER: would split a path at its commas.
  list(JOIN found_LIBRARY_PATH ":" path)
  string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" path "${path}")
  set(options "")
  if(found_RUN_PATH STREQUAL "NONE")
    list(APPEND options "SHELL:-Xlinker -rpath-link -Xlinker \"${path}\"")
  elseif(path)
    list(APPEND options "SHELL:-Xlinker -rpath -Xlinker \"${path}\"")
  endif()
  if(found_RUN_PATH STREQUAL "STRONG")
    list(APPEND options "LINKER:--disable-new-dtags")
  endif()
  # A node with no card may not have the driver that the toolkit's libraries need.
  if(NOT found_RUN_PATH STREQUAL "PLAIN")
    list(APPEND options "LINKER:--allow-shlib-undefined")
  endif()
  target_link_options(${target} INTERFACE ${options})
endfunction()

# Sets `variable` to the error for two owners whose ABI numbers differ.
function(_infini_build_other_abi variable first second)
  set(
    ${variable}
    "${first} and ${second} come from releases of infini-build with different ABI numbers.\n  Build and install each package again, with the same release of infini-build."
    PARENT_SCOPE
  )
endfunction()

# A package from infini-build 0.1 has no ABI number, so it has not checked itself.
function(_infini_build_refuse_unchecked_packages)
  get_property(found GLOBAL PROPERTY PACKAGES_FOUND)
  get_property(checked GLOBAL PROPERTY _INFINI_BUILD_CHECKED_PACKAGES)
  get_target_property(owner InfiniBuild::rt _INFINI_BUILD_OWNER)
  foreach(name IN LISTS found)
    if(EXISTS "${${name}_DIR}/rt_target.cmake" AND NOT name IN_LIST checked)
      _infini_build_other_abi(problem "the package ${name}" "${owner}")
      message(FATAL_ERROR "${problem}")
    endif()
  endforeach()
endfunction()

# Defines InfiniBuild::rt, for this project or for an installed package. The project and
# its packages share this target, so they must have the same ABI number, device and API.
# A package for the CPU works with any device. Sets `problem` to an error message if
# there is a conflict. `headers` is the directory of our headers, and `infinirt` is
# InfiniRT's target or an empty string.
function(_infini_build_add_rt_target problem owner headers infinirt)
  set(${problem} "" PARENT_SCOPE)
  string(JOIN " over " device ${found_DEVICE} ${found_API})
  if(NOT TARGET InfiniBuild::rt)
    add_library(InfiniBuild::rt INTERFACE IMPORTED GLOBAL)
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL _infini_build_refuse_unchecked_packages
    )
  else()
    get_target_property(earlier_owner InfiniBuild::rt _INFINI_BUILD_OWNER)
    get_target_property(earlier InfiniBuild::rt _INFINI_BUILD_DEVICE)
    get_target_property(earlier_abi InfiniBuild::rt _INFINI_BUILD_HEADERS)
    if(NOT earlier_abi STREQUAL found_ABI)
      _infini_build_other_abi(message "${owner}" "${earlier_owner}")
      set(${problem} "${message}" PARENT_SCOPE)
      return()
    elseif(NOT owner STREQUAL "this project" AND (device STREQUAL earlier OR device STREQUAL "cpu"))
      return()
    elseif(
      earlier_owner STREQUAL "this project"
      OR NOT (device STREQUAL earlier OR earlier STREQUAL "cpu")
    )
      set(
        ${problem}
        "${owner} is built for ${device}, but ${earlier_owner} is built for ${earlier}.\n  Build both with the same INFINI_DEVICE and the same INFINI_HYGON_API."
        PARENT_SCOPE
      )
      return()
    endif()
  endif()

  set(links ${infinirt} pthread ${CMAKE_DL_LIBS})
  set(includes "${headers}" ${found_TOOLKIT_INCLUDES})
  set_target_properties(
    InfiniBuild::rt
    PROPERTIES
      _INFINI_BUILD_OWNER "${owner}"
      _INFINI_BUILD_DEVICE "${device}"
      _INFINI_BUILD_HEADERS ${found_ABI}
      INTERFACE_COMPILE_FEATURES cxx_std_17
      INTERFACE_INCLUDE_DIRECTORIES "${includes}"
      INTERFACE_COMPILE_DEFINITIONS "${found_DEFINITIONS}"
      INTERFACE_LINK_LIBRARIES "${links}"
      INTERFACE_LINK_OPTIONS ""
  )
  if(found_LIBRARIES)
    set(script "${CMAKE_BINARY_DIR}/infini-build/toolkit.ld")
    _infini_build_link_toolkit(InfiniBuild::rt "${script}" ${found_LIBRARIES})
  endif()
endfunction()
