include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_function.cmake")

# Generates an operator, which is a C++ function that does all the work of a Python
# function that launches Triton kernels. The operator goes into the library `target`,
# which the first call creates. See docs/operators.md.
#
#   infini_add_operator(<target>
#     SOURCE <file.py> | MODULE <importable.name>
#     FUNCTION <name or dotted.name>
#     ARGUMENTS <"name: type">... [CONSTANTS <name>=<value>...] [RESULTS <name>...]
#     [WHERE <condition>...] [EXTERNAL <name>...]
#     [IMPORT full|lean] [CARD <fact>=<value>...]
#     [NAME <c++ name>] [NAMESPACE <c++ namespace>]
#     [RECORDING <file>...] [ENVIRONMENT <name>=<value>...] [DEVICE <device>] [NO_JIT]
#     [OVERLAP] [C_API] [SHARED])
function(infini_add_operator target)
  foreach(index RANGE ${ARGC})
    set(_infini_build_argument_${index} "${ARGV${index}}")
  endforeach()
  _infini_build_add_function("${target}" ${ARGC} FUNCTION)
  _infini_build_add_operator_runtime(${target})
endfunction()
