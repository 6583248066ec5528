include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/launcher_facts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/own_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# One unit of the launcher's runtime. It is compiled once, and copied into each
# launcher's archive, so that an archive is complete wherever it is installed.
function(_infini_build_add_runtime_unit unit)
  set(name _infini_build_${unit})
  _infini_build_get(directory DIRECTORY)
  _infini_build_get(root RUNTIME_DIRECTORY)
  _infini_build_get(sources SOURCES_${unit})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  # First, so that no header of the project can take the place of ours.
  target_include_directories(${name} BEFORE PRIVATE "${root}" "${directory}/private")
  target_link_libraries(${name} PRIVATE InfiniBuild::rt)
  _infini_build_own_options(options)
  if(NOT unit STREQUAL "strings")
    _infini_build_usual_abi_options(usual_abi)
    list(APPEND options ${usual_abi})
  endif()
  # It runs once for each variant, so its time to compile matters more than its speed.
  if(unit MATCHES "^cold_")
    list(APPEND options $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
  endif()
  target_compile_options(${name} PRIVATE ${options})
  set_target_properties(
    ${name}
    PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON
      CXX_CLANG_TIDY ""
      CXX_CPPCHECK ""
      CXX_CPPLINT ""
      CXX_INCLUDE_WHAT_YOU_USE ""
      UNITY_BUILD ON
      UNITY_BUILD_MODE BATCH
      UNITY_BUILD_BATCH_SIZE 0
  )
  # The preprocessor, which makes the cache's key, does not read an embedded file.
  if(NOT unit STREQUAL "worker")
    _infini_build_use_cache(${name})
  endif()
endfunction()

# Has the objects of `target` taken from the user's cache, where they are in it.
function(_infini_build_use_cache target)
  # Debug information must not name the build directory, or no other could use it.
  target_compile_options(${target} PRIVATE "-fdebug-prefix-map=${CMAKE_BINARY_DIR}=.")
  _infini_build_get(wanted USE_CACHE)
  # A project's own launcher, such as ccache, takes the place of ours.
  get_property(theirs TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  if(wanted AND NOT theirs)
    _infini_build_find_python(python)
    set(
      ours
      "${python}"
      -X
      utf8
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.py"
      object
    )
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${ours} "${CMAKE_BINARY_DIR}")
  endif()
endfunction()

# Sets `result` to the objects that a launcher for `device` needs.
function(_infini_build_runtime_objects result device)
  _infini_build_get(units RUNTIME_UNITS)
  if(device STREQUAL "cpu")
    list(REMOVE_ITEM units accelerator)
  else()
    list(REMOVE_ITEM units cpu)
  endif()
  set(objects "")
  foreach(unit IN LISTS units)
    if(NOT TARGET _infini_build_${unit})
      _infini_build_add_runtime_unit(${unit})
    endif()
    list(APPEND objects $<TARGET_OBJECTS:_infini_build_${unit}>)
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

# Creates a launcher's library, or checks that a later call may add to it.
function(_infini_build_launcher_target target device own_directory shared)
  if(TARGET ${target})
    get_target_property(earlier ${target} _INFINI_BUILD_DEVICE)
    get_target_property(directory ${target} BINARY_DIR)
    get_target_property(type ${target} TYPE)
    if(NOT earlier)
      set(
        problem
        "${target} is already a target of another kind.\n  Give the launcher a new name, and link ${target} to it."
      )
    elseif(NOT directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
      set(
        problem
        "${target} was started in another directory.\n  Add the kernel there, or use a new target here."
      )
    elseif(NOT earlier STREQUAL device)
      set(
        problem
        "${target} holds kernels for ${earlier}, and a target has one device.\n  Use another target for ${device}."
      )
    elseif(shared AND NOT type STREQUAL "SHARED_LIBRARY")
      set(
        problem
        "${target} is already a static library.\n  Give SHARED in the first call for ${target}."
      )
    else()
      return()
    endif()
    _infini_build_message(FATAL_ERROR "${problem}")
  endif()

  _infini_build_runtime_objects(objects ${device})
  if(shared)
    add_library(${target} SHARED ${objects})
    target_compile_definitions(${target} PRIVATE INFINI_JIT_HAS_STRINGS)
  else()
    add_library(${target} STATIC ${objects})
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${own_directory}/include>")
  target_link_libraries(${target} PUBLIC InfiniBuild::rt)
  set_target_properties(
    ${target}
    PROPERTIES POSITION_INDEPENDENT_CODE ON _INFINI_BUILD_DEVICE ${device}
  )
  # The kernels' steps belong to this target too, so they do not wait for the runtime.
  add_custom_target(_infini_build_steps_${target})
  add_dependencies(${target} _infini_build_steps_${target})
  add_custom_target(_infini_build_headers_${target})
  _infini_build_write_facts_later(${target} "${own_directory}/target.facts")
endfunction()
