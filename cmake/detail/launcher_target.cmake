include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# The launcher's runtime is compiled once, and copied into each launcher's
# archive, so that an archive is complete wherever it is installed.
function(_infini_build_add_runtime)
  _infini_build_get(directory DIRECTORY)
  _infini_build_get(sources RUNTIME_SOURCES)
  add_library(_infini_build_runtime OBJECT EXCLUDE_FROM_ALL ${sources} "${directory}/worker.cc")
  target_include_directories(_infini_build_runtime PRIVATE "${directory}/private")
  target_link_libraries(_infini_build_runtime PRIVATE InfiniBuild::rt)
  # It turns exceptions into a Status, even in a project that forbids them.
  target_compile_options(_infini_build_runtime PRIVATE -fexceptions)
  # GCC's unique symbols would stop dlclose from unloading a plugin that holds it.
  target_compile_options(_infini_build_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(
    _infini_build_runtime
    PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON
      CXX_CLANG_TIDY ""
      UNITY_BUILD ON
      UNITY_BUILD_MODE GROUP
  )
  # One object, and one for each part that a program may have no use for: the
  # worker, and each device.
  list(FILTER sources EXCLUDE REGEX "_backend\\.cc$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP runtime)
endfunction()

# Creates a launcher's library, or checks that a later call may add to it.
function(_infini_build_launcher_target target device include_directory)
  if(TARGET ${target})
    get_target_property(earlier ${target} _INFINI_BUILD_DEVICE)
    get_target_property(directory ${target} BINARY_DIR)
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
    else()
      return()
    endif()
    _infini_build_message(FATAL_ERROR "${problem}")
  endif()

  if(NOT TARGET _infini_build_runtime)
    _infini_build_add_runtime()
  endif()
  add_library(${target} STATIC $<TARGET_OBJECTS:_infini_build_runtime>)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${include_directory}>")
  target_link_libraries(${target} PUBLIC InfiniBuild::rt)
  set_target_properties(
    ${target}
    PROPERTIES POSITION_INDEPENDENT_CODE ON _INFINI_BUILD_DEVICE ${device}
  )
endfunction()
