include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/state.cmake")

# Our C++ is compiled with the project's flags, because they select the toolchain and
# the sanitizers. Sets `variable` to the options that we add after those flags. The
# options undo each flag that would change a result or a data layout, or would make the
# build fail.
function(_infini_build_own_options variable)
  _infini_build_get(sources RUNTIME_DIRECTORY)
  _infini_build_get(digest RUNTIME_DIGEST)
  set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  string(SHA256 digest "${digest} ${compiler} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}")
  string(SUBSTRING ${digest} 0 12 digest)
  set(options -DINFINI_JIT_RUNTIME=runtime_${digest} -std=gnu++17 -w)
  # With the standard library's default ABI, copies of the runtime that two projects
  # compiled are interchangeable.
  list(APPEND options -U_GLIBCXX_USE_CXX11_ABI -U_GLIBCXX_DEBUG)
  # The runtime turns exceptions into a Status, even in a project that disables
  # exceptions.
  list(APPEND options -fexceptions -fthreadsafe-statics)
  list(APPEND options -fno-fast-math -ffp-contract=off -fno-short-enums -fno-pack-struct)
  # Link-time optimisation would read the embedded files when the program is
  # linked, so an installed archive would need the build tree.
  list(APPEND options -fno-lto)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options -fno-single-precision-constant -fno-unsafe-math-optimizations)
    list(APPEND options -fno-finite-math-only -fno-associative-math -fno-reciprocal-math)
    list(APPEND options -fsigned-zeros -fimplicit-templates)
    list(APPEND options "-include${sources}/support/own_layout.h")
    # GNU unique symbols would stop dlclose from unloading a plugin that contains the
    # runtime.
    list(APPEND options -fno-gnu-unique)
  else()
    list(APPEND options -fpack-struct=0 -fno-whole-program-vtables -fno-sanitize=cfi)
  endif()
  set(${variable} ${options} PARENT_SCOPE)
endfunction()
