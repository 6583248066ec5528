include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/state.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/install_config.cmake")

# Extends the list of targets in `variable` with the launcher libraries that users of
# those targets must link.
function(_infini_build_add_needed_launchers variable)
  set(targets ${${variable}})
  foreach(target IN LISTS ${variable})
    get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM links REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
    foreach(link IN LISTS links)
      if(TARGET "${link}")
        get_property(kernels TARGET ${link} PROPERTY _INFINI_BUILD_KERNELS)
        if(kernels)
          list(APPEND targets ${link})
        endif()
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES targets)
  set(${variable} ${targets} PARENT_SCOPE)
endfunction()

# Installs the headers in a target's public include directories, if a directory is
# inside the project's source tree or build tree. Such directories are not exported.
function(_infini_build_install_headers target)
  get_property(entries TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  set(exported "")
  foreach(entry IN LISTS entries)
    string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" directory "${entry}")
    cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${directory}" NORMALIZE in_source)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${directory}" NORMALIZE in_build)
    if(NOT in_source AND NOT in_build)
      list(APPEND exported "${entry}")
      continue()
    endif()
    list(APPEND exported "$<BUILD_INTERFACE:${directory}>")
    get_filename_component(directory "${directory}" ABSOLUTE)
    # cmake-lint: disable=W0106
    install(
      CODE
        "
      include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/detail/install_headers.cmake]==])
      get_filename_component(_infini_build_destination [==[${CMAKE_INSTALL_INCLUDEDIR}]==]
        ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}/\")
      _infini_build_install_headers_under([==[${directory}]==] \"\${_infini_build_destination}\")
    "
    )
  endforeach()
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${exported})
endfunction()

# Installs one target into the export `name`.
function(_infini_build_install_target name target)
  # If the target has a file set (CMake 3.23 or later), the set lists the public
  # headers.
  get_property(sets TARGET ${target} PROPERTY INTERFACE_HEADER_SETS)
  list(TRANSFORM sets PREPEND "FILE_SET;")
  if(NOT sets)
    _infini_build_install_headers(${target})
  endif()

  # A relative run path finds the package's libraries, even after the prefix is moved.
  get_target_property(type ${target} TYPE)
  get_property(rpath TARGET ${target} PROPERTY INSTALL_RPATH)
  if(NOT rpath AND type STREQUAL "EXECUTABLE")
    file(RELATIVE_PATH way "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH "$ORIGIN/${way}")
  elseif(NOT rpath AND type MATCHES "SHARED|MODULE")
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH "$ORIGIN")
  endif()
  install(
    TARGETS ${target}
    EXPORT ${name}
    LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}"
    ${sets}
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
  )
endfunction()

# Installs targets, their headers and a package config file. In another project,
# find_package(<name>) then defines <name>::<target>. This also works after the install
# prefix is moved. See docs/cmake.md.
#
#   infini_install_package(<name> TARGETS <target>... [DEPENDS <package>...])
function(infini_install_package name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TARGETS;DEPENDS")
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR NOT DEFINED arg_TARGETS
    OR NOT name MATCHES "^[A-Za-z0-9_.+-]+$"
  )
    _infini_build_message(
      FATAL_ERROR
      "infini_install_package needs the name of the package, and then its targets. The name may have only letters, digits and the characters _ . + -\n  Write: infini_install_package(<Name> TARGETS <target>... [DEPENDS <package>...])"
    )
  endif()
  foreach(target IN LISTS arg_TARGETS)
    if(NOT TARGET ${target})
      _infini_build_message(
        FATAL_ERROR
        "${target}, in TARGETS, is not a target.\n  Call infini_install_package after the target is defined."
      )
    endif()
  endforeach()

  include(GNUInstallDirs)
  _infini_build_add_needed_launchers(arg_TARGETS)
  set_property(GLOBAL APPEND PROPERTY _INFINI_BUILD_INSTALLED_TARGETS ${arg_TARGETS})
  foreach(target IN LISTS arg_TARGETS)
    _infini_build_install_target(${name} ${target})
  endforeach()

  # Our headers get a separate directory, so that they do not overwrite the headers of
  # an InfiniRT in the same prefix.
  set(headers "${CMAKE_INSTALL_INCLUDEDIR}/infini-build/${name}")
  set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/${name}")
  _infini_build_get(shared DIRECTORY)
  install(DIRECTORY "${shared}/include/" DESTINATION "${headers}")
  install(EXPORT ${name} NAMESPACE ${name}:: FILE ${name}Targets.cmake DESTINATION "${destination}")
  _infini_build_dependencies(dependencies ${name} "${destination}" "${arg_TARGETS}" ${arg_DEPENDS})
  _infini_build_install_config(${name} "${destination}" "${headers}" "${dependencies}")
endfunction()
