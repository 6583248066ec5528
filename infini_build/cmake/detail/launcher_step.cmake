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

# Makes each build check whether an input of this launcher was replaced by a file with
# an older date. Sets `variable` to the dependencies that the launcher's build step
# needs for this check.
function(_infini_build_watch_inputs variable stem)
  _infini_build_get(shared DIRECTORY)
  set(stamp "${shared}/inputs.stamp")
  if(NOT TARGET _infini_build_inputs)
    file(WRITE "${shared}/launchers.cmake" "")
    add_custom_target(
      _infini_build_inputs
      COMMAND
        "${CMAKE_COMMAND}" "-DSTAMP=${stamp}" "-DLAUNCHERS=${shared}/launchers.cmake" -P
        "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_inputs.cmake"
      BYPRODUCTS "${stamp}"
      COMMENT "Checking the Triton kernels' inputs"
      VERBATIM
    )
  endif()
  file(APPEND "${shared}/launchers.cmake" "check_launcher([==[${stem}]==])\n")
  set(${variable} _infini_build_inputs "${stamp}" PARENT_SCOPE)
endfunction()

# Adds the build step that turns one kernel into C++. Python reads the call from a file,
# so the user's text never passes through a shell. launcher/spec.py describes that file.
# The caller's call_* variables have the keywords.
function(_infini_build_add_launcher_step target name kernel_file directory)
  _infini_build_get(shared DIRECTORY)
  _infini_build_find_python(own_python)
  _infini_build_find_jit_python(python "${own_python}")
  set(header "${directory}/include/${target}/${name}.h")
  set(source "${directory}/${name}.cc")
  set(archive "${shared}/build_worker.zip")
  set(devices "${shared}/devices.json")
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
    target_facts
    list_file
    use_cache
    type
  )
    _infini_build_json(value "${${field}}")
    string(APPEND spec ",\n \"${field}\": ${value}")
  endforeach()
  file(CONFIGURE OUTPUT "${directory}/${name}.json" CONTENT "@spec@}" @ONLY)

  _infini_build_watch_inputs(watched "${directory}/${name}")
  set(c_header "")
  set(c_source "")
  if(call_C_API)
    set(c_header "${directory}/include/${target}/c/${name}.h")
    set(c_source "${directory}/${name}.c_api.cc")
  endif()
  set(run "${own_python}" -X utf8 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.py")
  # The step borrows Make's free job slots.
  set(jobserver "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)
    set(jobserver JOB_SERVER_AWARE TRUE)
  endif()
  add_custom_command(
    OUTPUT "${source}"
    BYPRODUCTS "${header}" "${directory}/${name}.bin" ${c_header} ${c_source}
    COMMAND ${run} launcher "${directory}/${name}.json"
    DEPENDS
      "${directory}/${name}.json"
      "${archive}"
      "${devices}"
      "${target_facts}"
      "${shared}/package.sha256"
      ${kernel_file}
      ${watched}
    DEPFILE "${directory}/${name}.d"
    COMMENT "Generating the launcher ${target}/${name} for ${device}"
    VERBATIM
    ${jobserver}
  )
  target_sources(_infini_build_steps_${target} PRIVATE "${source}")
  target_sources(${target} PRIVATE "${source}" ${c_source})

  set(always "${directory}/${name}.headers")
  add_custom_command(
    OUTPUT "${always}"
    COMMAND ${run} headers "${directory}/${name}.json"
    DEPENDS ${kernel_file}
    COMMENT "Writing the headers of ${target}/${name}"
    VERBATIM
  )
  set_source_files_properties("${always}" PROPERTIES SYMBOLIC ON)
  target_sources(_infini_build_headers_${target} PRIVATE "${always}")

  _infini_build_own_options(options)
  # CMake also leaves a source that has its own options out of a unity build.
  set_source_files_properties(
    "${source}"
    ${c_source}
    PROPERTIES COMPILE_OPTIONS "${options}" SKIP_LINTING ON SKIP_PRECOMPILE_HEADERS ON
  )
endfunction()
