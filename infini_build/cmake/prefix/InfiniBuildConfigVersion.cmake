include("${CMAKE_CURRENT_LIST_DIR}/locate.cmake")
if(_infini_build_modules_directory)
  include("${_infini_build_modules_directory}/InfiniBuildConfigVersion.cmake")
endif()
