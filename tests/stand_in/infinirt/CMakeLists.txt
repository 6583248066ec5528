cmake_minimum_required(VERSION 3.22)
project(InfiniRT CXX)

# This stand-in matches the real InfiniRT in three ways. Its run path is only $ORIGIN. It links
# CMake's CUDA::cudart. Without WITH_DRIVER it has no driver_.h, like InfiniRT's older releases.
add_library(infinirt SHARED infinirt.cc)
set_target_properties(infinirt PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
target_compile_features(infinirt PUBLIC cxx_std_17)
target_include_directories(infinirt PRIVATE include INTERFACE $<INSTALL_INTERFACE:include>)
set(backends cpu)
if(CUDA_ROOT)
  list(APPEND backends hygon)
  add_library(CUDA::cudart SHARED IMPORTED)
  set_target_properties(
    CUDA::cudart
    PROPERTIES
      IMPORTED_LOCATION "${CUDA_ROOT}/lib64/libcudart.so.12"
      INTERFACE_INCLUDE_DIRECTORIES "${CUDA_ROOT}/include"
  )
  target_link_libraries(infinirt PUBLIC CUDA::cudart)
  target_compile_definitions(infinirt PRIVATE WITH_HYGON=1)
  install(DIRECTORY include/infini/rt/hygon DESTINATION include/infini/rt PATTERN driver_.h EXCLUDE)
endif()
if(WITH_DRIVER)
  install(FILES include/infini/rt/hygon/driver_.h DESTINATION include/infini/rt/hygon)
endif()
install(DIRECTORY include/ DESTINATION include PATTERN hygon EXCLUDE)
install(TARGETS infinirt EXPORT InfiniRT)
install(EXPORT InfiniRT NAMESPACE InfiniRT:: FILE Targets.cmake DESTINATION lib/cmake/InfiniRT)
configure_file(InfiniRTConfig.cmake.in InfiniRTConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/InfiniRTConfig.cmake" DESTINATION lib/cmake/InfiniRT)
