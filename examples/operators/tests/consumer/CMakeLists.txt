# A separate project that uses the installed library. It needs neither Python nor infini-build.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(Operators 1.0 CONFIG REQUIRED)

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE Operators::operators)
