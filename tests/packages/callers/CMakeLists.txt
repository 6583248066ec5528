cmake_minimum_required(VERSION 3.22)
project(callers C CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(MORE "" CACHE STRING "More arguments for the launcher of fill")
infini_add_jit_launcher(ops SHARED C_API SOURCE ops.py KERNEL fill ${MORE})
infini_add_jit_launcher(ops C_API SOURCE ops.py KERNEL mixed NAMESPACE outer::inner)
infini_add_jit_launcher(own C_API SOURCE ops.py KERNEL fill)

add_executable(from_c main.c)
target_link_libraries(from_c PRIVATE ops own)
target_compile_options(
  from_c
  PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror
)

# The program `beside` has its own copy of the runtime. The program `alone` has no copy.
add_executable(alone main.cc)
target_link_libraries(alone PRIVATE ops)
add_executable(beside main.cc)
target_link_libraries(beside PRIVATE ops own)
# This puts the runtime's own Intern in the link before the Intern that the launcher's header
# borrows from the shared library.
target_link_options(beside PRIVATE $<TARGET_OBJECTS:_infini_build_warm_calls>)

infini_install_package(Callers TARGETS ops alone)
