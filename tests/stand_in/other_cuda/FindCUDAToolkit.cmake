# A stand-in for NVIDIA's toolkit on a machine that also has DTK. Any build that uses it fails.
set(CUDAToolkit_FOUND TRUE)
set(CUDAToolkit_BIN_DIR "${CMAKE_CURRENT_LIST_DIR}")
if(NOT TARGET CUDA::cudart)
  add_library(CUDA::cudart INTERFACE IMPORTED)
  target_link_libraries(CUDA::cudart INTERFACE nvidias_runtime)
  target_compile_options(CUDA::cudart INTERFACE -include nvidias_headers.h)
endif()
