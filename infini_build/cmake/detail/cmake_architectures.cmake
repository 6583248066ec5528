include_guard(GLOBAL)

# Reads CMAKE_<language>_ARCHITECTURES for our Python code. Sets
# _INFINI_BUILD_GIVEN_<language> to that list, unless CMake guessed the list. Adds
# `language` to _INFINI_BUILD_TYPED if the list came from the command line or from a
# preset.
function(_infini_build_read_cmake_architectures language)
  set(variable CMAKE_${language}_ARCHITECTURES)
  set(value "${${variable}}")
  set(from_environment "")
  if(language STREQUAL "CUDA")
    set(from_environment "$ENV{CUDAARCHS}")
  endif()
  if(value STREQUAL "")
    set(value "${from_environment}")
  endif()

  # When CMake first detects the compiler, it stores its guess with this description. A
  # project may use the same description, so we remember the value that the project set.
  get_property(description CACHE ${variable} PROPERTY HELPSTRING)
  if(
    description STREQUAL "${language} architectures"
    AND value STREQUAL "$CACHE{${variable}}"
    AND EXISTS "${CMAKE_PLATFORM_INFO_DIR}/CMake${language}Compiler.cmake"
    AND NOT value STREQUAL from_environment
    AND NOT value STREQUAL "$CACHE{_INFINI_BUILD_LAST_GIVEN_${language}}"
  )
    return()
  endif()
  set(
    _INFINI_BUILD_LAST_GIVEN_${language}
    "${value}"
    CACHE INTERNAL
    "The last list that CMake did not guess"
  )
  set(_INFINI_BUILD_GIVEN_${language} "${value}" PARENT_SCOPE)
  get_property(type CACHE ${variable} PROPERTY TYPE)
  if(type STREQUAL "UNINITIALIZED" OR description MATCHES "specified on the command line")
    set(_INFINI_BUILD_TYPED ${_INFINI_BUILD_TYPED} ${language} PARENT_SCOPE)
  endif()
endfunction()
