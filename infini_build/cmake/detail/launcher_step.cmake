include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/launcher_arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/own_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/python.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Sets `variable` to the Python that has Triton. `default` is the Python that has
# infini-build.
function(_infini_build_find_jit_python variable default)
  # Cache the environment variable, because it may not be set when CMake runs again.
  if(NOT "$ENV{INFINI_JIT_PYTHON}" STREQUAL "")
    set(_INFINI_BUILD_JIT_PYTHON "$ENV{INFINI_JIT_PYTHON}" CACHE INTERNAL "From the environment")
  endif()
  set(given "${INFINI_JIT_PYTHON}")
  if(given STREQUAL "")
    set(given "${_INFINI_BUILD_JIT_PYTHON}")
  endif()
  set(python "${default}")
  if(given MATCHES "/")
    # Do not resolve symbolic links, because a virtual environment's python is a link.
    get_filename_component(python "${given}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  elseif(NOT given STREQUAL "")
    find_program(_infini_build_jit_python "${given}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    set(python "${_infini_build_jit_python}")
  endif()
  if(NOT EXISTS "${python}" OR IS_DIRECTORY "${python}")
    _infini_build_message(
      FATAL_ERROR
      "INFINI_JIT_PYTHON is ${given}, and there is no such program.\n  Set INFINI_JIT_PYTHON to the full path of a Python that has Triton."
    )
  endif()
  set(${variable} "${python}" PARENT_SCOPE)
endfunction()

# Adds the build step of each launcher target in the current directory. One step
# generates all of a target's launchers, so that they can share their imports. It runs in
# every build, and launcher/inputs.py decides which launchers are outdated.
function(_infini_build_add_steps)
  get_property(targets DIRECTORY PROPERTY _INFINI_BUILD_AWAITING_STEPS)
  set_property(DIRECTORY PROPERTY _INFINI_BUILD_AWAITING_STEPS "")
  _infini_build_find_python(python)
  set(run "${python}" -X utf8 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.py")
  # The step borrows Make's free job slots.
  set(jobserver "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)
    set(jobserver JOB_SERVER_AWARE TRUE)
  endif()
  foreach(target IN LISTS targets)
    foreach(name LAUNCHERS KERNELS KERNEL_FILES OUTPUTS)
      get_property(${name} TARGET ${target} PROPERTY _INFINI_BUILD_${name})
    endforeach()
    # This is a separate target, so that it does not wait for the runtime to compile.
    add_custom_target(
      _infini_build_steps_${target}
      COMMAND ${run} launchers "${LAUNCHERS}" ${KERNELS}
      BYPRODUCTS ${OUTPUTS}
      DEPENDS ${KERNEL_FILES} ${jobserver}
      COMMENT "Updating the launchers of ${target}"
      VERBATIM
    )
    add_dependencies(${target} _infini_build_steps_${target})
    add_custom_target(
      _infini_build_headers_${target}
      COMMAND ${run} headers "${LAUNCHERS}" ${KERNELS}
      DEPENDS ${KERNEL_FILES}
      COMMENT "Writing the headers of ${target}"
      VERBATIM
    )
  endforeach()
endfunction()

# Adds one kernel to the build step of `target`. Python reads the call from a file, so the
# user's text never passes through a shell. launcher/spec.py describes that file. The
# caller's call_* variables have the keywords.
function(_infini_build_add_to_step target name kernel_file directory)
  _infini_build_get(shared DIRECTORY)
  _infini_build_find_python(own_python)
  _infini_build_find_jit_python(python "${own_python}")
  set(header "${directory}/include/${target}/${name}.h")
  set(source "${directory}/${name}.cc")
  set(archive "${shared}/build_worker.zip")
  set(devices "${shared}/devices.json")
  set(package "${shared}/package.sha256")
  set(target_facts "${directory}/target.facts")
  _infini_build_get(use_cache USE_CACHE)
  get_target_property(device ${target} _INFINI_BUILD_DEVICE)
  get_target_property(type ${target} TYPE)
  set(project "${PROJECT_NAME}")
  set(list_file "${CMAKE_CURRENT_LIST_FILE}")

  _infini_build_json_array(search_path "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}")
  set(spec "{\"call\": ${call_json},\n \"search_path\": ${search_path}")
  foreach(
    field
    project
    target
    device
    kernel_file
    python
    header
    source
    archive
    devices
    package
    target_facts
    list_file
    use_cache
    type
  )
    _infini_build_json(value "${${field}}")
    string(APPEND spec ",\n \"${field}\": ${value}")
  endforeach()
  file(CONFIGURE OUTPUT "${directory}/${name}.json" CONTENT "@spec@}" @ONLY)

  set(c_header "")
  set(c_source "")
  if(call_C_API)
    set(c_header "${directory}/include/${target}/c/${name}.h")
    set(c_source "${directory}/${name}.c_api.cc")
  endif()
  set(outputs "${source}" "${header}" ${c_header} ${c_source})
  if(call_KERNEL)
    list(APPEND outputs "${directory}/${name}.bin")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY _INFINI_BUILD_OUTPUTS ${outputs})
  set_property(TARGET ${target} APPEND PROPERTY _INFINI_BUILD_KERNEL_FILES ${kernel_file})
  set_source_files_properties(${outputs} PROPERTIES GENERATED ON)
  target_sources(${target} PRIVATE "${source}" ${c_source})

  _infini_build_own_options(options)
  # CMake also leaves a source that has its own options out of a unity build.
  set_source_files_properties(
    "${source}"
    ${c_source}
    PROPERTIES COMPILE_OPTIONS "${options}" SKIP_LINTING ON SKIP_PRECOMPILE_HEADERS ON
  )
endfunction()
