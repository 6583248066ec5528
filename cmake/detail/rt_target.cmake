# Each installed package has a copy of this file, so this file includes no other file.
include_guard(GLOBAL)

# Makes an imported target link a toolkit's libraries. SCRIPT is the path of the linker
# script to write. RUN_PATH says how binaries store LIBRARY_PATH:
#   STRONG  as DT_RPATH, which overrides LD_LIBRARY_PATH and applies to indirect libraries
#   PLAIN   as the linker's default kind of run path
#   NONE    not at all
function(_infini_build_link_toolkit target)
  cmake_parse_arguments(
    PARSE_ARGV 1
    arg
    ""
    "SCRIPT;RUN_PATH"
    "LIBRARIES;OPTIONAL_LIBRARIES;LIBRARY_PATH"
  )
  # A linker script hides the libraries from CMake. Otherwise CMake would add their
  # directories to the run path, even the directory of a stub library, and would remove
  # those directories at install time.
  list(JOIN arg_LIBRARIES "\" \"" needed)
  set(script "INPUT(\"${needed}\")\n")
  foreach(library IN LISTS arg_OPTIONAL_LIBRARIES)
    string(APPEND script "INPUT(AS_NEEDED(\"${library}\"))\n")
  endforeach()
  file(CONFIGURE OUTPUT "${arg_SCRIPT}" CONTENT "@script@" @ONLY)
  target_link_libraries(${target} INTERFACE "${arg_SCRIPT}")

  # LINKER: would split a path at its commas.
  list(JOIN arg_LIBRARY_PATH ":" path)
  string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" path "${path}")
  set(options "")
  if(arg_RUN_PATH STREQUAL "NONE")
    list(APPEND options "SHELL:-Xlinker -rpath-link -Xlinker \"${path}\"")
  elseif(path)
    list(APPEND options "SHELL:-Xlinker -rpath -Xlinker \"${path}\"")
  endif()
  if(arg_RUN_PATH STREQUAL "STRONG")
    list(APPEND options "LINKER:--disable-new-dtags")
  endif()
  # A node with no card may not have the driver that the toolkit's libraries need.
  if(NOT arg_RUN_PATH STREQUAL "PLAIN")
    list(APPEND options "LINKER:--allow-shlib-undefined")
  endif()
  target_link_options(${target} INTERFACE ${options})
endfunction()

# Defines InfiniBuild::rt, for this project or for an installed package. The project and
# its packages share this target, so they must use the same device and the same API. The
# exception is a package for the CPU, which works with any device. Sets `problem` to an
# error message if there is a conflict.
function(_infini_build_add_rt_target problem)
  cmake_parse_arguments(
    PARSE_ARGV 1
    arg
    ""
    "OWNER;DIRECTORY;RUN_PATH"
    "DEVICE;INCLUDES;DEFINITIONS;LINK;LIBRARIES;OPTIONAL_LIBRARIES;LIBRARY_PATH"
  )
  set(${problem} "" PARENT_SCOPE)
  list(JOIN arg_DEVICE " over " device)
  # A launcher's header needs our headers from the same release or from a later release.
  # Increase this number whenever something is added to our headers. The first release
  # has no number.
  set(version 3)
  if(NOT TARGET InfiniBuild::rt)
    add_library(InfiniBuild::rt INTERFACE IMPORTED GLOBAL)
  else()
    get_target_property(owner InfiniBuild::rt _INFINI_BUILD_OWNER)
    get_target_property(earlier InfiniBuild::rt _INFINI_BUILD_DEVICE)
    get_property(earlier_version TARGET InfiniBuild::rt PROPERTY _INFINI_BUILD_HEADERS)
    if(NOT arg_OWNER STREQUAL "this project" AND (device STREQUAL earlier OR device STREQUAL "cpu"))
      if(earlier_version GREATER_EQUAL version)
        return()
      elseif(owner STREQUAL "this project" OR NOT device STREQUAL earlier)
        set(
          ${problem}
          "${arg_OWNER} was built by a later infini-build than ${owner}, and cannot use the older headers of ${owner}.\n  Build ${owner} with the later infini-build."
          PARENT_SCOPE
        )
        return()
      endif()
    elseif(owner STREQUAL "this project" OR NOT (device STREQUAL earlier OR earlier STREQUAL "cpu"))
      set(
        ${problem}
        "${arg_OWNER} is built for ${device}, but ${owner} is built for ${earlier}.\n  Build both with the same INFINI_DEVICE and the same INFINI_HYGON_API."
        PARENT_SCOPE
      )
      return()
    endif()
  endif()

  set(links ${arg_LINK} pthread ${CMAKE_DL_LIBS})
  set_target_properties(
    InfiniBuild::rt
    PROPERTIES
      _INFINI_BUILD_OWNER "${arg_OWNER}"
      _INFINI_BUILD_DEVICE "${device}"
      _INFINI_BUILD_HEADERS ${version}
      INTERFACE_COMPILE_FEATURES cxx_std_17
      INTERFACE_INCLUDE_DIRECTORIES "${arg_INCLUDES}"
      INTERFACE_COMPILE_DEFINITIONS "${arg_DEFINITIONS}"
      INTERFACE_LINK_LIBRARIES "${links}"
      INTERFACE_LINK_OPTIONS ""
  )
  if(arg_LIBRARIES)
    _infini_build_link_toolkit(
      InfiniBuild::rt
      SCRIPT "${arg_DIRECTORY}/toolkit.ld"
      LIBRARIES ${arg_LIBRARIES}
      OPTIONAL_LIBRARIES ${arg_OPTIONAL_LIBRARIES}
      LIBRARY_PATH ${arg_LIBRARY_PATH}
      RUN_PATH ${arg_RUN_PATH}
    )
  endif()
endfunction()
