# Functions for the package config file of an installed package. Each package has a copy
# of this file.
include_guard(GLOBAL)

# The toolkit may be in a different directory on this machine. If `root_variable` is
# set, its value replaces `built_root` in each variable that the remaining arguments
# name.
function(_infini_build_move_toolkit built_root root_variable)
  set(root "${${root_variable}}")
  if(root STREQUAL "")
    set(root "$ENV{${root_variable}}")
  endif()
  if(root STREQUAL "")
    return()
  endif()
  foreach(name IN LISTS ARGN)
    string(REPLACE "${built_root}/" "${root}/" paths "${${name}}")
    set(${name} "${paths}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets `variable` to one of the given paths that does not exist, or to an empty string.
function(_infini_build_find_missing variable)
  set(${variable} "" PARENT_SCOPE)
  foreach(path IN LISTS ARGN)
    if(NOT EXISTS "${path}")
      set(${variable} "${path}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Sets `variable` to whether users of the targets in the file `exported` compile or link
# with the toolkit. A shared library hides the toolkit, except in our C++ headers.
function(_infini_build_needs_toolkit variable exported)
  file(READ "${exported}" text)
  set(${variable} FALSE PARENT_SCOPE)
  if(
    text MATCHES "InfiniBuild::rt"
    AND (CMAKE_CXX_COMPILER_LOADED OR text MATCHES "STATIC IMPORTED")
  )
    set(${variable} TRUE PARENT_SCOPE)
  endif()
endfunction()
