cmake_minimum_required(VERSION 3.22)
project(mess CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(FREEZE "" CACHE STRING "More arguments for the first launcher, such as a RECORDING")
infini_add_jit_launcher(kernels SOURCE one/steps.py KERNEL step CONSTANTS EXTRA=0 ${FREEZE})
infini_add_jit_launcher(kernels SOURCE one/steps.py KERNEL step NAME step_by)
infini_add_jit_launcher(kernels SOURCE one/steps.py KERNEL tuned)
add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE kernels ${CMAKE_DL_LIBS})
install(TARGETS scenarios)

# Each of these two libraries has its own copy of the runtime. Their launchers have the same name
# and the same namespace.
foreach(side one two)
  infini_add_jit_launcher(${side} SOURCE ${side}/steps.py KERNEL step NAMESPACE same)
  add_library(plugin_${side} MODULE EXCLUDE_FROM_ALL plugin.cc)
  target_compile_definitions(plugin_${side} PRIVATE "HEADER=<${side}/step.h>")
  target_link_libraries(plugin_${side} PRIVATE ${side})
  add_dependencies(scenarios plugin_${side})
endforeach()
