include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/python.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")

# Makes ctest look for cards before it runs this directory's tests.
function(_infini_build_look_for_cards)
  _infini_build_get(directory DIRECTORY)
  get_property(included DIRECTORY PROPERTY TEST_INCLUDE_FILES)
  if(NOT "${directory}/cards.cmake" IN_LIST included)
    _infini_build_find_python(python)
    set(detail "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/detail")
    set(runner "${detail}/run.py")
    configure_file("${detail}/cards.cmake.in" "${directory}/cards.cmake" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${directory}/cards.cmake")
  endif()
endfunction()

# Like add_test(), but in a build for an accelerator, the test gets its own card. The
# test is skipped if the machine has no card. See docs/cmake.md.
#
#   infini_add_test(NAME <name> COMMAND <command> [<argument>...]
#     [WORKING_DIRECTORY <directory>] [CONFIGURATIONS <configuration>...]
#     [COMMAND_EXPAND_LISTS])
function(infini_add_test)
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    COMMAND_EXPAND_LISTS
    "NAME;WORKING_DIRECTORY"
    "COMMAND;CONFIGURATIONS"
  )
  if("${arg_NAME}" STREQUAL "" OR "${arg_COMMAND}" STREQUAL "" OR DEFINED arg_UNPARSED_ARGUMENTS)
    _infini_build_message(
      FATAL_ERROR
      "infini_add_test needs a NAME and a COMMAND, as add_test does.\n  Write: infini_add_test(NAME <name> COMMAND <command>...)"
    )
  endif()
  _infini_build_get(device DEVICE)

  # Pass each argument as a variable reference, so that an empty argument or a list
  # stays one argument.
  set(call "")
  set(previous "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    set(word "${ARGV${index}}")
    if(previous STREQUAL "COMMAND" AND NOT device STREQUAL "cpu")
      string(APPEND call [[ /bin/sh -c "eval \"\${_INFINI_BUILD_STARTER:?}\"" infini_add_test]])
      # add_test() replaces a target's name with its file only in the first word of
      # COMMAND.
      if(word MATCHES "^[A-Za-z0-9_.:+-]+$")
        set(exists "$<TARGET_EXISTS:${word}>")
        set(ARGV${index} "$<${exists}:$<TARGET_FILE:${word}>>$<$<NOT:${exists}>:${word}>")
      endif()
    endif()
    string(APPEND call " \"\${ARGV${index}}\"")
    set(previous "${word}")
  endforeach()
  cmake_language(EVAL CODE "add_test(${call})")

  if(NOT device STREQUAL "cpu")
    _infini_build_look_for_cards()
    set_property(TEST "${arg_NAME}" PROPERTY RESOURCE_GROUPS "gpus:1")
  endif()
  set_property(TEST "${arg_NAME}" PROPERTY SKIP_RETURN_CODE 77)
endfunction()
