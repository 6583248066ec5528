include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/launcher_facts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/launcher_step.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/own_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Adds one translation unit of the launcher's runtime. The unit is compiled once and
# copied into each launcher's archive, so that an archive is complete wherever it is
# installed.
function(_infini_build_add_runtime_unit unit)
  set(name _infini_build_${unit})
  _infini_build_get(directory DIRECTORY)
  _infini_build_get(root RUNTIME_DIRECTORY)
  _infini_build_get(sources SOURCES_${unit})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  # These directories come first, so that a header of the project cannot hide our
  # header.
  target_include_directories(${name} BEFORE PRIVATE "${root}" "${directory}/private")
  target_link_libraries(${name} PRIVATE InfiniBuild::rt)
  _infini_build_own_options(options)
  # Cold code runs once for each variant, so its compile time matters more than its speed.
  # For the other code, -O3 only takes longer to compile.
  if(unit MATCHES "^cold_")
    list(APPEND options $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
  else()
    list(APPEND options $<$<CONFIG:Release>:-O2>)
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
  # The cache key comes from the preprocessor's output, which omits the embedded worker.
  if(NOT unit STREQUAL "worker")
    _infini_build_use_cache(${name})
  endif()
endfunction()

# Makes the build reuse the object files of `target` from the user's cache, if they are
# there.
function(_infini_build_use_cache target)
  # Debug information must not name the build directory, or other builds could not reuse
  # the object file.
  target_compile_options(${target} PRIVATE "-fdebug-prefix-map=${CMAKE_BINARY_DIR}=.")
  _infini_build_get(wanted USE_CACHE)
  # If the project sets a compiler launcher, such as ccache, do not use our cache.
  get_property(theirs TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  if(wanted AND NOT theirs)
    _infini_build_find_python(python)
    set(run "${python}" -X utf8 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.py")
    set_property(
      TARGET ${target}
      PROPERTY CXX_COMPILER_LAUNCHER ${run} object "${CMAKE_BINARY_DIR}"
    )
  endif()
endfunction()

# Sets `result` to the objects that a launcher for `device` needs.
function(_infini_build_runtime_objects result device)
  _infini_build_get(units RUNTIME_UNITS)
  list(REMOVE_ITEM units operators)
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

# Adds the part of the runtime that only operators need.
function(_infini_build_add_operator_runtime target)
  if(NOT TARGET _infini_build_operators)
    _infini_build_add_runtime_unit(operators)
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:_infini_build_operators>)
endfunction()

# Creates a launcher's library. If the library exists, checks that this call may add a
# launcher to it.
function(_infini_build_launcher_target target device own_directory shared)
  if(TARGET ${target})
    get_target_property(earlier ${target} _INFINI_BUILD_DEVICE)
    get_target_property(directory ${target} BINARY_DIR)
    get_target_property(type ${target} TYPE)
    if(NOT earlier)
      set(
        problem
        "${target} is already a target, and infini_add_jit_launcher did not create it.\n  Use a new target name for the launcher, and link ${target} to the new target."
      )
    elseif(NOT directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
      set(
        problem
        "The target ${target} was created in another directory.\n  Add the kernel in that directory, or use a new target name here."
      )
    elseif(TARGET _infini_build_steps_${target})
      set(
        problem
        "The target ${target} is complete, because CMake has reached the end of its directory.\n  Add the kernel earlier, or use a new target name in a deferred call."
      )
    elseif(NOT earlier STREQUAL device)
      set(
        problem
        "The target ${target} already has kernels for ${earlier}, and a target can have only one device.\n  Use another target for ${device}."
      )
    elseif(shared AND NOT type STREQUAL "SHARED_LIBRARY")
      set(
        problem
        "${target} is already a static library.\n  Add SHARED to the first infini_add_jit_launcher call for ${target}."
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
    PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      _INFINI_BUILD_DEVICE ${device}
      _INFINI_BUILD_LAUNCHERS "${own_directory}"
  )
  set_property(DIRECTORY APPEND PROPERTY _INFINI_BUILD_AWAITING_STEPS ${target})
  cmake_language(DEFER CALL _infini_build_add_steps)
  _infini_build_write_facts_later(${target} "${own_directory}/target.facts")
endfunction()
