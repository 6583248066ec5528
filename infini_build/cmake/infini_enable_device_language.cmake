include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")

# Sets `variable` to the requested languages that this directory has not enabled yet.
function(_infini_build_languages_to_enable variable)
  set(languages ${ARGN})
  if(ARGC EQUAL 1)
    set(languages CUDA)
  endif()
  foreach(language IN LISTS languages)
    if(NOT language MATCHES "^(CUDA|HIP)$")
      _infini_build_message(
        FATAL_ERROR
        "infini_enable_device_language does not know the language '${language}'.\n  Give CUDA, HIP or both. With no argument, it enables CUDA."
      )
    endif()
  endforeach()
  list(REMOVE_DUPLICATES languages)
  list(REMOVE_ITEM languages "" ${_infini_build_enabled_languages})
  _infini_build_get(device DEVICE)
  if(device STREQUAL "cpu")
    set(languages "")
  endif()
  set(${variable} "${languages}" PARENT_SCOPE)
endfunction()

# Sets the toolkit's environment variables, because CMake runs the compiler while it
# configures. During a build, the script with-toolkit.sh sets them.
function(_infini_build_enter_toolkit)
  foreach(setting IN LISTS found_ENVIRONMENT)
    string(REGEX MATCH "^([^=]*)=(.*)$" setting "${setting}")
    set(ENV{${CMAKE_MATCH_1}} "${CMAKE_MATCH_2}")
  endforeach()
  foreach(setting IN LISTS found_SEARCH_PATHS)
    string(REGEX MATCH "^([^=]*)=(.*)$" setting "${setting}")
    set(path "${CMAKE_MATCH_2}")
    # An empty entry would mean the working directory.
    if(NOT "$ENV{${CMAKE_MATCH_1}}" STREQUAL "")
      string(APPEND path ":$ENV{${CMAKE_MATCH_1}}")
    endif()
    set(ENV{${CMAKE_MATCH_1}} "${path}")
  endforeach()
endfunction()

# Sets `variable` to whether DTK's nvcc accepts `flag`. That nvcc is a script that
# translates options, and there is no public list of the options that it accepts.
function(_infini_build_nvcc_takes variable flag)
  if(NOT DEFINED _INFINI_BUILD_NVCC_TAKES_LARGE_BLOCKS)
    _infini_build_get(directory DIRECTORY)
    separate_arguments(flags UNIX_COMMAND "${found_FLAGS} ${flag}")
    file(WRITE "${directory}/empty.cu" "")
    execute_process(
      COMMAND ${CMAKE_CUDA_COMPILER} ${flags} -c empty.cu -o empty.o
      WORKING_DIRECTORY "${directory}"
      RESULT_VARIABLE status
      OUTPUT_VARIABLE output
      ERROR_VARIABLE output
    )
    if(NOT status EQUAL 0)
      _infini_build_message(
        WARNING
        "This nvcc fails with ${flag}, so it may compile kernels for only 256 threads a block.\n  Add __launch_bounds__(1024) to each kernel that needs more threads. nvcc printed:\n${output}"
      )
      set(${variable} FALSE PARENT_SCOPE)
      return()
    endif()
    set(_INFINI_BUILD_NVCC_TAKES_LARGE_BLOCKS TRUE CACHE INTERNAL "nvcc accepts ${flag}")
  endif()
  set(${variable} TRUE PARENT_SCOPE)
endfunction()

# Sets the variables that enable_language() reads, in the caller's directory.
function(_infini_build_prepare_device_language language)
  # This sets the found_* variables, which project/for_cmake/device_language.py computes.
  _infini_build_get(script ${language}_SCRIPT)
  cmake_language(EVAL CODE "${script}")
  if(found_REFUSAL)
    _infini_build_message(FATAL_ERROR "${found_REFUSAL}")
  endif()
  _infini_build_enter_toolkit()
  _infini_build_get(launcher COMPILER_LAUNCHER)
  foreach(tool COMPILER LINKER)
    set(name CMAKE_${language}_${tool}_LAUNCHER)
    set(${name} ${launcher} ${${name}} PARENT_SCOPE)
  endforeach()
  if(language STREQUAL "CUDA" OR "$ENV{HIPCXX}" STREQUAL "")
    set(CMAKE_${language}_COMPILER "${found_COMPILER}" CACHE FILEPATH "The toolkit's compiler")
  endif()
  if(NOT DEFINED CMAKE_${language}_STANDARD)
    set(CMAKE_${language}_STANDARD 17 PARENT_SCOPE)
  endif()
  set(CMAKE_${language}_ARCHITECTURES "${found_ARCHITECTURES}" PARENT_SCOPE)

  if(language STREQUAL "HIP")
    set(CMAKE_HIP_PLATFORM amd PARENT_SCOPE)
    set(CMAKE_HIP_COMPILER_ROCM_ROOT "${found_TOOLKIT_ROOT}" PARENT_SCOPE)
  else()
    # DTK has no static runtime for CMake's checks to link.
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared PARENT_SCOPE)
  endif()
  # A compiler with no flags of ours is one that CMake supports by itself.
  if(NOT found_FLAGS)
    return()
  endif()

  if(language STREQUAL "CUDA")
    set(CMAKE_CUDA_COMPILER_WORKS TRUE PARENT_SCOPE)
    set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF PARENT_SCOPE)
    _infini_build_nvcc_takes(taken "${found_LARGE_BLOCKS}")
    if(NOT taken)
      set(found_LARGE_BLOCKS "")
    endif()
  endif()
  set(name CMAKE_${language}_FLAGS)
  set(${name} "$ENV{${language}FLAGS}" CACHE STRING "Flags for the ${language} compiler")
  # The compiler uses the last limit on threads, so the project's own flags can lower
  # it.
  set(${name} "${found_LARGE_BLOCKS} ${${name}} ${found_FLAGS}" PARENT_SCOPE)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF PARENT_SCOPE)
endfunction()

# Corrects the variables that enable_language() set, in the caller's directory.
function(_infini_build_finish_device_language language)
  if(language STREQUAL "CUDA")
    # InfiniBuild::rt already links the CUDA runtime, and sets the run path for it.
    set(CMAKE_CUDA_RUNTIME_LIBRARY None PARENT_SCOPE)
  elseif(CMAKE_VERSION VERSION_LESS 4.1)
    # DTK's compiler also links, but these CMake releases have no linker launcher for
    # HIP.
    _infini_build_get(launcher COMPILER_LAUNCHER)
    list(JOIN launcher "\" \"" launcher)
    foreach(rule LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
      set(CMAKE_HIP_${rule} "\"${launcher}\" ${CMAKE_HIP_${rule}}" PARENT_SCOPE)
    endforeach()
  endif()
  set(_infini_build_enabled_languages ${_infini_build_enabled_languages} ${language} PARENT_SCOPE)
endfunction()

# infini_enable_device_language([CUDA] [HIP])
#
# Enables .cu sources (CUDA, the default) or .hip sources (HIP) in this directory and
# its subdirectories. The chosen toolkit's compiler compiles them. A target that has
# such sources must link InfiniBuild::rt. In a build for the CPU, this command does
# nothing, and CMake ignores those sources. See docs/cmake.md.
macro(infini_enable_device_language)
  _infini_build_languages_to_enable(_infini_build_languages ${ARGN})
  foreach(_infini_build_language IN LISTS _infini_build_languages)
    _infini_build_prepare_device_language(${_infini_build_language})
    enable_language(${_infini_build_language})
    _infini_build_finish_device_language(${_infini_build_language})
  endforeach()
endmacro()
