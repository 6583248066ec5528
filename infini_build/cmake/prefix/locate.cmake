# This directory is installed as PREFIX/share/cmake/InfiniBuild, where CMake
# looks when PREFIX/bin is on PATH. The real modules are in the Python package.
get_filename_component(_infini_build_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_infini_build_command "${_infini_build_prefix}/bin/infini-build")
# Escape the prefix, so that file(GLOB) does not read it as a pattern.
string(REGEX REPLACE "([][*?])" "[\\1]" _infini_build_prefix "${_infini_build_prefix}")
file(
  GLOB _infini_build_modules
  "${_infini_build_prefix}/lib*/python3*/*-packages/infini_build/cmake"
  "${_infini_build_prefix}/infini_build/cmake"
)
list(POP_FRONT _infini_build_modules _infini_build_modules_directory)
# After `pip install -e`, only Python knows where the package is.
if(NOT _infini_build_modules_directory AND EXISTS "${_infini_build_command}")
  execute_process(
    COMMAND "${_infini_build_command}" --cmake-dir
    OUTPUT_VARIABLE _infini_build_modules_directory
    OUTPUT_STRIP_TRAILING_WHITESPACE
  )
endif()
