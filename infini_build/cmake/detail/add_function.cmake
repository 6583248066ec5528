include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/launcher_arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/launcher_step.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/launcher_target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Adds a launcher if `kind` is KERNEL, or an operator if `kind` is FUNCTION. The call's
# `count` arguments are in the variables _infini_build_argument_<index>.
function(_infini_build_add_function target count kind)
  set(command infini_add_jit_launcher)
  if(kind STREQUAL "FUNCTION")
    set(command infini_add_operator)
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    _infini_build_message(
      FATAL_ERROR
      "A launcher is C++ code, but this project has not enabled the language CXX.\n  Write: project(<name> CXX)"
    )
  endif()
  if(target MATCHES "^(SOURCE|MODULE|KERNEL|FUNCTION)$")
    _infini_build_message(
      FATAL_ERROR
      "The target's name is missing.\n  Write it as the first argument: ${command}(kernels ${target} ...)"
    )
  endif()
  _infini_build_read_launcher_call(${count} ${kind})
  _infini_build_check_launcher_call(kernel_file ${kind})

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
    string(REGEX REPLACE ".*\\." "" name "${call_${kind}}")
  endif()
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/infini-build/launchers/${target}")
  _infini_build_launcher_target(${target} ${device} "${directory}" "${call_SHARED}")
  get_property(names TARGET ${target} PROPERTY _INFINI_BUILD_KERNELS)
  if(name IN_LIST names)
    _infini_build_message(
      FATAL_ERROR
      "${target} already has a launcher or an operator named ${name}.\n  Use NAME to give this one a different name."
    )
  endif()
  set_property(TARGET ${target} APPEND PROPERTY _INFINI_BUILD_KERNELS ${name})

  _infini_build_add_to_step(${target} ${name} "${kernel_file}" "${directory}")
endfunction()
