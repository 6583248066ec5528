# This script runs at install time, because generated headers do not exist before the
# build.

# Installs the headers under `directory`. A project's top directory can be an include
# directory, so this skips directories that are clearly not source code: hidden
# directories, build trees, Python environments and the install prefix.
function(_infini_build_install_headers_under directory destination)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${directory}")
  file(GLOB names RELATIVE "${directory}" "${pattern}/[!.]*")
  foreach(name IN LISTS names)
    set(path "${directory}/${name}")
    if(NOT IS_DIRECTORY "${path}")
      if(name MATCHES "\\.(h|hh|hpp|hxx|cuh|inl|inc|ipp)$")
        file(INSTALL "${path}" DESTINATION "${destination}")
      endif()
    elseif(NOT EXISTS "${path}/CMakeCache.txt" AND NOT EXISTS "${path}/pyvenv.cfg")
      cmake_path(COMPARE "${path}" EQUAL "${CMAKE_INSTALL_PREFIX}" is_prefix)
      if(NOT is_prefix)
        _infini_build_install_headers_under("${path}" "${destination}/${name}")
      endif()
    endif()
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
