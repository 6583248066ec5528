include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Reads the arguments of infini_add_jit_launcher. Sets `call_json` to a JSON object that
# has the values of each keyword. Also sets call_<KEYWORD> for each keyword that accepts
# one value or no value.
#
# cmake_parse_arguments would store the values in CMake lists, which can change the
# text. A list joins its items after an unmatched bracket or a final backslash.
function(_infini_build_read_launcher_call count)
  set(
    flags
    NO_AUTOTUNE
    NO_JIT
    OVERLAP
    C_API
    SHARED
  )
  set(
    single
    SOURCE
    MODULE
    KERNEL
    NAME
    NAMESPACE
    DEVICE
    IMPORT
  )
  set(
    multiple
    CONSTANTS
    OPTIONS
    FROM_CALLER
    DO_NOT_SPECIALIZE
    CONFIGS
    TUNE_BY
    RESET_TO_ZERO
    RESTORE_VALUE
    SIGNATURES
    RECORDING
    ENVIRONMENT
    CARD
  )
  set(keywords ${single} ${multiple} ${flags})
  list(JOIN keywords ", " known)
  foreach(keyword IN LISTS keywords)
    set(call_${keyword} "" PARENT_SCOPE)
    set(items_${keyword} "")
  endforeach()

  set(keyword "")
  set(seen "")
  set(index 1)
  while(index LESS count)
    set(word "${_infini_build_argument_${index}}")
    math(EXPR index "${index} + 1")
    _infini_build_json(item "${word}")
    if(word IN_LIST keywords)
      set(keyword ${word})
      list(APPEND seen ${word})
      if(word IN_LIST flags)
        set(call_${word} TRUE PARENT_SCOPE)
      endif()
    elseif(keyword IN_LIST multiple)
      string(APPEND items_${keyword} ",${item}")
    elseif(keyword IN_LIST single AND items_${keyword} STREQUAL "")
      if(NOT word STREQUAL "")
        set(items_${keyword} ",${item}")
        set(call_${keyword} "${word}" PARENT_SCOPE)
      endif()
    else()
      _infini_build_message(
        FATAL_ERROR
        "'${word}' is not a keyword, and it is not the value of a keyword.\n  Check its spelling and its position. The keywords are: ${known}."
      )
    endif()
  endwhile()

  list(REMOVE_DUPLICATES seen)
  set(json "")
  foreach(keyword IN LISTS seen)
    if(keyword IN_LIST single AND items_${keyword} STREQUAL "")
      _infini_build_message(
        FATAL_ERROR
        "${keyword} has no value.\n  Write a value after ${keyword}, or remove ${keyword}."
      )
    endif()
    string(SUBSTRING "${items_${keyword}} " 1 -1 items)
    string(APPEND json ",\n  \"${keyword}\": [${items}]")
  endforeach()
  string(SUBSTRING "${json} " 1 -1 json)
  set(call_json "{${json}}" PARENT_SCOPE)
  set(call_keywords "${seen}" PARENT_SCOPE)
endfunction()

# Reports an error unless the call names one kernel, in a file that exists. Sets
# `variable` to that file, or to an empty string if the call uses MODULE.
function(_infini_build_check_launcher_call variable)
  set(kernel_file "")
  if(NOT call_SOURCE STREQUAL "")
    cmake_path(ABSOLUTE_PATH call_SOURCE NORMALIZE OUTPUT_VARIABLE kernel_file)
    get_source_file_property(generated "${kernel_file}" GENERATED)
  endif()
  if(call_KERNEL STREQUAL "")
    set(problem "KERNEL is missing.\n  Name the @triton.jit function, as in: KERNEL add")
  elseif("${call_SOURCE}${call_MODULE}" STREQUAL "")
    set(
      problem
      "SOURCE is missing.\n  Name the kernel's file, as in SOURCE add.py, or name its Python module with MODULE."
    )
  elseif(kernel_file AND NOT call_MODULE STREQUAL "")
    set(problem "Both SOURCE and MODULE are given.\n  Remove one of them.")
  elseif(
    kernel_file
    AND NOT generated
    AND (NOT EXISTS "${kernel_file}" OR IS_DIRECTORY "${kernel_file}")
  )
    set(
      problem
      "There is no file ${kernel_file} (given as SOURCE).\n  Check the file name. A relative path starts at the directory of this CMakeLists.txt."
    )
  elseif(call_NO_JIT AND NOT call_keywords MATCHES "SIGNATURES|RECORDING")
    set(
      problem
      "NO_JIT is given with no SIGNATURES and no RECORDING, so the launcher would have no variant to run.\n  List the variants to embed, as in: SIGNATURES \"*fp32:16, i32\""
    )
  elseif(
    "${call_KERNEL}${call_NAME}" MATCHES "[][ /\\\\;$<>\"'-]"
    OR call_KERNEL MATCHES "(^|\\.)(\\.|$)"
    OR call_NAME MATCHES "\\."
  )
    set(
      problem
      "KERNEL and NAME must be plain names, but KERNEL is '${call_KERNEL}' and NAME is '${call_NAME}'.\n  Use only letters, digits and underscores. KERNEL may also have dots, as in Holder.kernel."
    )
  else()
    set(${variable} "${kernel_file}" PARENT_SCOPE)
    return()
  endif()
  _infini_build_message(FATAL_ERROR "${problem}")
endfunction()
