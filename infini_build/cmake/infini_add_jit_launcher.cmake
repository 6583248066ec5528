include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_function.cmake")

# Generates a launcher, which is a C++ function that launches a Triton kernel. The
# launcher goes into the library `target`, which the first call creates. See
# docs/cmake.md.
#
#   infini_add_jit_launcher(<target>
#     SOURCE <file.py> | MODULE <importable.name>
#     KERNEL <name or dotted.name>
#     [IMPORT full|lean] [CARD <fact>=<value>...]
#     [NAME <c++ name>] [NAMESPACE <c++ namespace>]
#     [CONSTANTS <name>=<value>...] [OPTIONS <name>=<value>...]
#     [FROM_CALLER <name>...] [DO_NOT_SPECIALIZE <name>...] [NO_AUTOTUNE]
#     [CONFIGS <config>... [TUNE_BY <argument>...]
#       [RESET_TO_ZERO <argument>...] [RESTORE_VALUE <argument>...]]
#     [SIGNATURES <signature>...] [RECORDING <file>...] [OPTIONAL <argument>...]
#     [ENVIRONMENT <name>=<value>...] [DEVICE <device>] [NO_JIT]
#     [OVERLAP] [C_API] [SHARED])
function(infini_add_jit_launcher target)
  foreach(index RANGE ${ARGC})
    set(_infini_build_argument_${index} "${ARGV${index}}")
  endforeach()
  _infini_build_add_function("${target}" ${ARGC} KERNEL)
endfunction()
