add_executable(smoke smoke.cc)
target_include_directories(smoke PRIVATE ../src)
target_link_libraries(smoke PRIVATE operators ${launchers})
foreach(name runtime graph driver)
  infini_add_test(NAME ${name} COMMAND smoke ${name})
endforeach()

# These tests install the library, and then build and run a separate project that uses it.
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(
  NAME install
  COMMAND
    "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}" --config $<CONFIG>
)
add_test(
  NAME consumer
  COMMAND
    "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/consumer"
    "${CMAKE_CURRENT_BINARY_DIR}/consumer" --build-generator "${CMAKE_GENERATOR}"
    --build-makeprogram "${CMAKE_MAKE_PROGRAM}" --build-options "-DCMAKE_PREFIX_PATH=${prefix}"
    "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" --test-command consumer
)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(consumer PROPERTIES FIXTURES_REQUIRED installed)

set_tests_properties(
  runtime
  graph
  driver
  install
  consumer
  PROPERTIES LABELS smoke
)
