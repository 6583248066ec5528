# Uses a library of kernels from a subdirectory. This project does not use infini-build directly.
cmake_minimum_required(VERSION 3.22)
project(habits CXX)

enable_testing()
if(INSTALLED)
  find_package(Doubler CONFIG REQUIRED)
  set(namespace Doubler::)
else()
  add_subdirectory(doubler)
endif()

foreach(kind static shared)
  add_executable(uses_${kind} main.cc)
  target_link_libraries(uses_${kind} PRIVATE ${namespace}doubler_${kind})
  add_test(NAME ${kind} COMMAND uses_${kind})
endforeach()
