include("${CMAKE_CURRENT_LIST_DIR}/locate.cmake")
if(_infini_build_modules_directory)
  include("${_infini_build_modules_directory}/InfiniBuildConfig.cmake")
else()
  set(InfiniBuild_FOUND FALSE)
  set(
    InfiniBuild_NOT_FOUND_MESSAGE
    "The Python package infini_build is not installed in this prefix. Pass -DInfiniBuild_DIR=$(python -m infini_build --cmake-dir)."
  )
endif()
