# Each installed package has a copy of this file, next to rt_target.cmake.
include_guard(GLOBAL)

# Sets `variable` to InfiniRT's target, or to an empty string. InfiniOps defines its own
# target, which is named infinirt and has no namespace.
function(_infini_build_find_infinirt variable)
  set(found "")
  foreach(name infinirt InfiniRT::infinirt)
    if(TARGET ${name})
      # Skip a target that only forwards to InfiniBuild::rt or to the other name.
      get_property(links TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
      if(NOT links MATCHES "(^|;)(InfiniBuild::rt|(InfiniRT::)?infinirt)(;|$)")
        set(found ${name})
      endif()
    endif()
  endforeach()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# Adds the Driver headers in `headers` to <infini/rt.h>, and makes InfiniRT's target link
# this build's toolkit. InfiniRT's package config file uses the first CUDA toolkit that
# CMake finds, which may be NVIDIA's toolkit even if the device is different. The
# caller's found_* variables describe the toolkit.
function(_infini_build_complete_infinirt target headers)
  get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_property(includes TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(FILTER includes EXCLUDE REGEX "/before_infinirt>$")
  list(PREPEND includes "$<BUILD_INTERFACE:${headers}/before_infinirt>")

  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  get_property(done TARGET ${target} PROPERTY _INFINI_BUILD_LINKS_TOOLKIT)
  if(imported AND found_LIBRARIES AND NOT done)
    get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(REMOVE_ITEM links CUDA::cudart)
    set_target_properties(
      ${target}
      PROPERTIES INTERFACE_LINK_LIBRARIES "${links}" _INFINI_BUILD_LINKS_TOOLKIT TRUE
    )
    list(APPEND includes ${found_TOOLKIT_INCLUDES})
    set(script "${CMAKE_BINARY_DIR}/infini-build/infinirt.ld")
    _infini_build_link_toolkit(${target} "${script}" ${found_LIBRARIES})
    # InfiniRT has its own run path, so the program's run path does not apply to it. The
    # program must therefore load the toolkit's libraries, even if it calls none of
    # them.
    target_link_options(
      ${target}
      INTERFACE
        "SHELL:-Xlinker --push-state -Xlinker --no-as-needed -Xlinker \"${script}\" -Xlinker --pop-state"
    )
  endif()
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${includes}")
endfunction()
