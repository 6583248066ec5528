include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")

# Installs DTKTargets.cmake. Include that file from your own package config file, to
# define the DTK:: targets for the users of your package. See docs/dtk.md.
#
#   infini_install_dtk_targets(DESTINATION <directory>)
function(infini_install_dtk_targets)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "DESTINATION" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_DESTINATION)
    _infini_build_message(
      FATAL_ERROR
      "infini_install_dtk_targets needs a DESTINATION, which is the directory of your package config file. It accepts no other argument.\n  Write: infini_install_dtk_targets(DESTINATION lib/cmake/<Name>)"
    )
  endif()
  _infini_build_get(results DTK_RESULTS)
  if(NOT results)
    _infini_build_message(
      FATAL_ERROR
      "No DTK has been found, so there are no DTK:: targets to install.\n  Call find_package(DTK REQUIRED) first."
    )
  endif()
  set(modules "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/detail")
  set(script "${CMAKE_BINARY_DIR}/infini-build/dtk/DTKTargets.cmake")
  configure_file("${modules}/installed_dtk.cmake.in" "${script}" @ONLY)
  install(
    FILES
      "${script}"
      "${modules}/dtk_targets.cmake"
      "${modules}/installed.cmake"
      "${modules}/rt_target.cmake"
    DESTINATION "${arg_DESTINATION}"
  )
endfunction()
