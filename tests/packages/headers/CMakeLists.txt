cmake_minimum_required(VERSION 3.22)
project(headers CXX)

find_package(InfiniBuild CONFIG REQUIRED)

add_executable(runtime runtime.cc)
target_link_libraries(runtime PRIVATE InfiniBuild::rt)
install(TARGETS runtime)
if(NOT EXISTS "${CMAKE_BINARY_DIR}/infini-build/include/infini/rt/${InfiniBuild_DEVICE}/driver_.h")
  target_compile_definitions(runtime PRIVATE NO_DRIVER)
endif()

add_executable(stable EXCLUDE_FROM_ALL stable.cc)
target_link_libraries(stable PRIVATE InfiniBuild::rt)
