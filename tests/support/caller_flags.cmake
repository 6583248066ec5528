# Pass this file as CMAKE_PROJECT_INCLUDE. It adds the flags in the environment variable
# CALLER_FLAGS to a project's programs and plugins, but not to the project's launchers.
function(add_caller_flags)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      target_compile_options(${target} BEFORE PRIVATE "SHELL:$ENV{CALLER_FLAGS}")
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL add_caller_flags)
