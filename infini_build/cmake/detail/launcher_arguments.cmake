include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Sets `flags`, `single` and `multiple` to the keywords with no value, one value and any
# number of values.
function(_infini_build_keywords kind)
  set(flags NO_JIT OVERLAP C_API SHARED)
  set(
    single
    SOURCE
    MODULE
    ${kind}
    NAME
    NAMESPACE
    DEVICE
    IMPORT
  )
  set(multiple CONSTANTS RECORDING ENVIRONMENT CARD)
  if(kind STREQUAL "KERNEL")
    list(APPEND flags NO_AUTOTUNE)
    list(
      APPEND multiple
      OPTIONS
      FROM_CALLER
      DO_NOT_SPECIALIZE
      SIGNATURES
      OPTIONAL
    )
    list(APPEND multiple CONFIGS TUNE_BY RESET_TO_ZERO RESTORE_VALUE)
  else()
    list(APPEND multiple ARGUMENTS RESULTS WHERE EXTERNAL)
  endif()
  foreach(name flags single multiple)
    set(${name} ${${name}} PARENT_SCOPE)
  endforeach()
endfunction()

# Reads the arguments of a launcher or an operator. Sets `call_json` to a JSON object that
# has the values of each keyword. Also sets call_<KEYWORD> for each keyword that accepts
# one value or no value.
#
# cmake_parse_arguments would store the values in CMake lists, which can change the
# text. A list joins its items after an unmatched bracket or a final backslash.
function(_infini_build_read_launcher_call count kind)
  _infini_build_keywords(${kind})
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
function(_infini_build_check_launcher_call variable kind)
  set(named "${call_${kind}}")
  set(kernel_file "")
  if(NOT call_SOURCE STREQUAL "")
    cmake_path(ABSOLUTE_PATH call_SOURCE NORMALIZE OUTPUT_VARIABLE kernel_file)
    get_source_file_property(generated "${kernel_file}" GENERATED)
  endif()
  if(named STREQUAL "" AND kind STREQUAL "FUNCTION")
    set(problem "FUNCTION is missing.\n  Name the Python function, as in: FUNCTION attention")
  elseif(named STREQUAL "")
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
  elseif(
    kind STREQUAL "KERNEL"
    AND call_NO_JIT
    AND NOT call_keywords MATCHES "SIGNATURES|RECORDING"
  )
    set(
      problem
      "NO_JIT is given with no SIGNATURES and no RECORDING, so the launcher would have no variant to run.\n  List the variants to embed, as in: SIGNATURES \"*fp32:16, i32\""
    )
  elseif(
    "${named}${call_NAME}" MATCHES "[][ /\\\\;$<>\"'-]"
    OR named MATCHES "(^|\\.)(\\.|$)"
    OR call_NAME MATCHES "\\."
  )
    set(
      problem
      "${kind} and NAME must be plain names, but ${kind} is '${named}' and NAME is '${call_NAME}'.\n  Use only letters, digits and underscores. ${kind} may also have dots, as in Holder.kernel."
    )
  else()
    set(${variable} "${kernel_file}" PARENT_SCOPE)
    return()
  endif()
  _infini_build_message(FATAL_ERROR "${problem}")
endfunction()
