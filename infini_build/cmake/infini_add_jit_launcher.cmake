include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/launcher_arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/launcher_step.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/launcher_target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")

# Generates a launcher, which is a C++ function that launches a Triton kernel. The
# launcher goes into the library `target`, which the first call creates. See
# docs/cmake.md.
#
#   infini_add_jit_launcher(<target>
#     SOURCE <file.py> | MODULE <importable.name>
#     KERNEL <name or dotted.name>
#     [IMPORT full|lean] [CARD <fact>=<value>...]
#     [NAME <c++ name>] [NAMESPACE <c++ namespace>]
#     [CONSTANTS <name>=<value>...] [OPTIONS <name>=<value>...]
#     [FROM_CALLER <name>...] [DO_NOT_SPECIALIZE <name>...] [NO_AUTOTUNE]
#     [CONFIGS <config>... [TUNE_BY <argument>...]
#       [RESET_TO_ZERO <argument>...] [RESTORE_VALUE <argument>...]]
#     [SIGNATURES <signature>...] [RECORDING <file>...]
#     [ENVIRONMENT <name>=<value>...] [DEVICE <device>] [NO_JIT]
#     [OVERLAP] [C_API] [SHARED])
function(infini_add_jit_launcher target)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    _infini_build_message(
      FATAL_ERROR
      "A launcher is C++ code, but this project has not enabled the language CXX.\n  Write: project(<name> CXX)"
    )
  endif()
  if(target MATCHES "^(SOURCE|MODULE|KERNEL)$")
    _infini_build_message(
      FATAL_ERROR
      "The target's name is missing.\n  Write it as the first argument: infini_add_jit_launcher(kernels ${target} ...)"
    )
  endif()
  foreach(index RANGE ${ARGC})
    set(_infini_build_argument_${index} "${ARGV${index}}")
  endforeach()
  _infini_build_read_launcher_call(${ARGC})
  _infini_build_check_launcher_call(kernel_file)

  _infini_build_get(device DEVICE)
  _infini_build_get(devices DEVICES)
  _infini_build_get(no_launcher NO_LAUNCHER)
  if(NOT call_DEVICE STREQUAL "")
    string(TOLOWER "${call_DEVICE}" device)
  endif()
  if(NOT device IN_LIST devices)
    _infini_build_message(
      FATAL_ERROR
      "DEVICE is ${call_DEVICE}, but this build's devices are: ${devices}.\n  Set DEVICE to one of these devices, or change the build's device with -DINFINI_DEVICE."
    )
  elseif(no_launcher AND NOT device STREQUAL "cpu")
    _infini_build_message(FATAL_ERROR "${no_launcher}")
  endif()

  set(name "${call_NAME}")
  if(name STREQUAL "")
    string(REGEX REPLACE ".*\\." "" name "${call_KERNEL}")
  endif()
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/infini-build/launchers/${target}")
  _infini_build_launcher_target(${target} ${device} "${directory}" "${call_SHARED}")
  get_property(names TARGET ${target} PROPERTY _INFINI_BUILD_KERNELS)
  if(name IN_LIST names)
    _infini_build_message(
      FATAL_ERROR
      "${target} already has a launcher named ${name}.\n  Use NAME to give this launcher a different name."
    )
  endif()
  set_property(TARGET ${target} APPEND PROPERTY _INFINI_BUILD_KERNELS ${name})

  _infini_build_add_to_step(${target} ${name} "${kernel_file}" "${directory}")
endfunction()
