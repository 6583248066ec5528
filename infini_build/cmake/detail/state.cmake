include_guard(GLOBAL)

# The results of set_up.cmake are kept in global properties, so that every directory can
# read them. Sets `variable` to one of those results, or to an empty string.
function(_infini_build_get variable name)
  get_property(value GLOBAL PROPERTY _INFINI_BUILD_${name})
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()

# Like message(), but keeps the line breaks. CMake does not wrap an indented line.
function(_infini_build_message mode text)
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n " text "${text}")
  message(${mode} " ${text}")
endfunction()

# Sets `variable` to `text` as a JSON string.
function(_infini_build_json variable text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  set(${variable} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Sets `variable` to the remaining arguments, as a JSON array.
function(_infini_build_json_array variable)
  set(items "")
  foreach(word IN LISTS ARGN)
    _infini_build_json(item "${word}")
    string(APPEND items ",${item}")
  endforeach()
  string(SUBSTRING "${items} " 1 -1 items)
  set(${variable} "[${items}]" PARENT_SCOPE)
endfunction()
