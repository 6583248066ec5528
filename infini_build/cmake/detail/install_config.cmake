include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../infini_install_dtk_targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Sets `variable` to the lines that find InfiniRT in the package config file of `name`.
function(_infini_build_infinirt_dependency variable name)
  _infini_build_get(infinirt INFINIRT)
  _infini_build_get(cuda_root CUDA_ROOT)
  _infini_build_get(toolkit_root TOOLKIT_ROOT)
  _infini_build_get(root_variable ROOT_VARIABLE)
  _infini_build_get(includes INFINIRT_INCLUDES)
  list(TRANSFORM includes APPEND "/..")
  set(places "")
  foreach(place IN LISTS InfiniRT_DIR includes)
    get_filename_component(place "${place}" ABSOLUTE)
    string(APPEND places " [==[${place}]==]")
  endforeach()
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/find_infinirt.cmake.in" template)
  string(CONFIGURE "${template}" lines @ONLY)
  set(${variable} "${lines}" PARENT_SCOPE)
endfunction()

# Sets `variable` to the lines that find dependencies in the package config file of
# `name`. These are the dependencies of `targets`, and the packages in the remaining
# arguments.
function(_infini_build_dependencies variable name destination targets)
  set(lines "")
  _infini_build_get(infinirt INFINIRT)
  if(infinirt)
    _infini_build_infinirt_dependency(lines ${name})
  endif()

  set(packages ${ARGN})
  set(links "")
  foreach(target IN LISTS targets)
    get_property(more TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(APPEND links "${more}")
  endforeach()
  _infini_build_get(dtk DTK_RESULTS)
  if(dtk AND ("DTK" IN_LIST packages OR links MATCHES "DTK::"))
    infini_install_dtk_targets(DESTINATION "${destination}")
    if("DTK" IN_LIST packages)
      list(REMOVE_ITEM packages DTK)
      string(APPEND lines "find_package(DTK QUIET)\n")
    endif()
    # cmake-lint: disable=W0106
    string(
      APPEND lines
      "include(\"\${CMAKE_CURRENT_LIST_DIR}/DTKTargets.cmake\")\n"
      "if(NOT TARGET DTK::hip)\n  return()\nendif()\n"
    )
  endif()
  list(TRANSFORM packages REPLACE "(.+)" "find_dependency(\\1)\n")
  string(APPEND lines ${packages})
  set(${variable} "${lines}" PARENT_SCOPE)
endfunction()

# Writes and installs the package config file of the package `name`.
function(_infini_build_install_config name destination headers dependencies)
  _infini_build_get(shared DIRECTORY)
  cmake_path(ABSOLUTE_PATH headers BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH headers "${CMAKE_INSTALL_PREFIX}" "${headers}")
  _infini_build_get(facts RT_SCRIPT)
  _infini_build_get(infinirt INFINIRT)
  set(modules "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(config "${shared}/packages/${name}Config.cmake")
  # Package managers that move a config file can correct CMake's own way to its prefix.
  include(CMakePackageConfigHelpers)
  configure_package_config_file(
    "${modules}/package_config.cmake.in"
    "${config}"
    INSTALL_DESTINATION "${destination}"
    NO_SET_AND_CHECK_MACRO
    NO_CHECK_REQUIRED_COMPONENTS_MACRO
  )
  install(
    FILES
      "${config}"
      "${modules}/infinirt.cmake"
      "${modules}/installed.cmake"
      "${modules}/rt_target.cmake"
    DESTINATION "${destination}"
  )
  if(NOT "${PROJECT_VERSION}" STREQUAL "")
    set(version "${shared}/packages/${name}ConfigVersion.cmake")
    write_basic_package_version_file("${version}" COMPATIBILITY SameMajorVersion)
    install(FILES "${version}" DESTINATION "${destination}")
  endif()
endfunction()
