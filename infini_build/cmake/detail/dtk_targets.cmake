# Each installed package has a copy of this file, next to rt_target.cmake.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/rt_target.cmake")

# Defines the DTK:: targets. It reads the search results from the caller's found_*
# variables.
function(_infini_build_add_dtk_targets)
  foreach(part hip cuda_driver cudart)
    if(found_${part}_LIBRARIES AND NOT TARGET DTK::${part})
      add_library(DTK::${part} INTERFACE IMPORTED)
      set_property(
        TARGET DTK::${part}
        PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${found_${part}_INCLUDES}
      )
      set(script "${CMAKE_BINARY_DIR}/infini-build/dtk/${part}.ld")
      _infini_build_link_toolkit(DTK::${part} "${script}" ${found_${part}_LIBRARIES})
    endif()
  endforeach()
  set_property(TARGET DTK::hip PROPERTY INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
endfunction()
