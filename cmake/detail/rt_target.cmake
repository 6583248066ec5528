include_guard(GLOBAL)

# Defines InfiniBuild::rt. DIRECTORY is one in the build tree that it may write.
# RUN_PATH says what LIBRARY_PATH becomes in binaries:
#   STRONG  DT_RPATH, which beats LD_LIBRARY_PATH and serves indirect libraries
#   PLAIN   the linker's default
#   NONE    nothing
function(_infini_build_add_rt_target)
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    ""
    "DIRECTORY;RUN_PATH"
    "INCLUDES;DEFINITIONS;LIBRARIES;OPTIONAL_LIBRARIES;LIBRARY_PATH"
  )
  add_library(InfiniBuild::rt INTERFACE IMPORTED GLOBAL)
  target_compile_features(InfiniBuild::rt INTERFACE cxx_std_17)
  target_include_directories(InfiniBuild::rt INTERFACE ${arg_INCLUDES})
  target_compile_definitions(InfiniBuild::rt INTERFACE ${arg_DEFINITIONS})
  target_link_libraries(InfiniBuild::rt INTERFACE pthread ${CMAKE_DL_LIBS})
  if(NOT arg_LIBRARIES)
    return()
  endif()

  # A linker script hides the libraries from CMake, which would put their
  # directories in the run path, a stub's too, and take them out on install.
  list(JOIN arg_LIBRARIES "\" \"" needed)
  set(script "INPUT(\"${needed}\")\n")
  foreach(library IN LISTS arg_OPTIONAL_LIBRARIES)
    string(APPEND script "INPUT(AS_NEEDED(\"${library}\"))\n")
  endforeach()
  file(CONFIGURE OUTPUT "${arg_DIRECTORY}/toolkit.ld" CONTENT "@script@" @ONLY)
  target_link_libraries(InfiniBuild::rt INTERFACE "${arg_DIRECTORY}/toolkit.ld")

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
  # A node with no card may lack the driver that the toolkit's libraries need.
  if(NOT arg_RUN_PATH STREQUAL "PLAIN")
    list(APPEND options "LINKER:--allow-shlib-undefined")
  endif()
  target_link_options(InfiniBuild::rt INTERFACE ${options})
endfunction()
