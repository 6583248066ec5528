include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/cmake_architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Sets `variable` to the Python that infini-build is installed in.
function(_infini_build_find_python variable)
  set(candidates "${_INFINI_BUILD_PYTHON}")
  set(names "")
  if(SKBUILD)
    list(APPEND candidates "${Python_EXECUTABLE}")
  endif()
  if(CMAKE_CURRENT_FUNCTION_LIST_DIR MATCHES "^(.*)/lib[^/]*/(python3[^/]*)/[^/]*-packages/")
    list(APPEND candidates "${CMAKE_MATCH_1}/bin/${CMAKE_MATCH_2}" "${CMAKE_MATCH_1}/bin/python3")
    set(names "${CMAKE_MATCH_2}")
  endif()
  list(APPEND candidates "${Python_EXECUTABLE}" "${Python3_EXECUTABLE}")
  foreach(candidate IN LISTS candidates)
    if(EXISTS "${candidate}")
      set(${variable} "${candidate}" PARENT_SCOPE)
      return()
    endif()
  endforeach()

  # infini-build was installed with pip's --user or --target, or runs from a source
  # checkout.
  find_program(_infini_build_python NAMES ${names} python3 python NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT _infini_build_python)
    _infini_build_message(
      FATAL_ERROR
      "infini-build needs Python, and no Python was found.\n  Add Python to PATH, or set Python_EXECUTABLE."
    )
  endif()
  set(${variable} "${_infini_build_python}" PARENT_SCOPE)
endfunction()

# Runs a command of cli/for_cmake.py, which writes the CMake script `script`. The
# command receives those variables of the caller that can affect the choice of a
# toolkit.
function(_infini_build_ask_python command script)
  _infini_build_read_cmake_architectures(CUDA)
  _infini_build_read_cmake_architectures(HIP)
  get_cmake_property(names VARIABLES)
  set(ours "_?INFINI_[A-Z_]+|WITH_[A-Z]+|AUTO_DETECT_DEVICES|HYGON_ARCH|CUDAToolkit_ROOT")
  set(theirs "DTK_FIND_VERSION[A-Z_]*|InfiniRT_ENABLED_BACKENDS")
  # Any of these variables may name a toolkit. Our Python code knows which do.
  set(roots "[A-Z_]+_(ROOT|HOME|PATH)|DTKROOT")
  list(
    FILTER names
    INCLUDE
    REGEX "^(${ours}|${roots}|${theirs}|CMAKE_(CUDA|CXX)_COMPILER|CMAKE_SYSTEM_PROCESSOR)$"
  )
  set(json "")
  foreach(name IN LISTS names)
    _infini_build_json(value "${${name}}")
    string(APPEND json ",\n\"${name}\": ${value}")
  endforeach()
  string(SUBSTRING "${json} " 1 -1 json)
  file(WRITE "${script}.json" "{${json}}")
  _infini_build_find_python(_infini_build_interpreter)
  execute_process(
    COMMAND
      "${_infini_build_interpreter}" -X utf8 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.py" ${command}
      "${script}" "${script}.json"
    RESULT_VARIABLE status
    ERROR_VARIABLE error
  )
  if(NOT status EQUAL 0)
    if(NOT error)
      set(error "${_infini_build_interpreter} failed: ${status}")
    endif()
    _infini_build_message(FATAL_ERROR "${error}")
  endif()
endfunction()
