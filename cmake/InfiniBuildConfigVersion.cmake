# Each release is compatible with projects that were written for an earlier release.
set(_version_file "${CMAKE_CURRENT_LIST_DIR}/../__init__.py")
if(NOT EXISTS "${_version_file}")
  set(_version_file "${CMAKE_CURRENT_LIST_DIR}/../infini_build/__init__.py")
endif()
file(STRINGS "${_version_file}" _version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" PACKAGE_VERSION "${_version_line}")

set(PACKAGE_VERSION_COMPATIBLE TRUE)
if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE FALSE)
elseif(PACKAGE_FIND_VERSION_RANGE)
  if(
    PACKAGE_VERSION VERSION_GREATER PACKAGE_FIND_VERSION_MAX
    OR
      (
        PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX
        AND PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL "EXCLUDE"
      )
  )
    set(PACKAGE_VERSION_COMPATIBLE FALSE)
  endif()
elseif(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
