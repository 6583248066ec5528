# gersemi reads this file to find the keywords of commands that do not use
# cmake_parse_arguments.
function(infini_add_jit_launcher target)
  cmake_parse_arguments(
    arg
    "NO_AUTOTUNE;NO_JIT;OVERLAP"
    "SOURCE;MODULE;KERNEL;NAME;NAMESPACE;DEVICE;IMPORT"
    "CONSTANTS;OPTIONS;FROM_CALLER;DO_NOT_SPECIALIZE;CONFIGS;TUNE_BY;RESET_TO_ZERO;RESTORE_VALUE;SIGNATURES;RECORDING;OPTIONAL;ENVIRONMENT;CARD"
    ${ARGN}
  )
endfunction()

# The keywords of an operator.
function(infini_add_operator target)
  cmake_parse_arguments(
    arg
    "NO_JIT;OVERLAP;C_API;SHARED"
    "SOURCE;MODULE;FUNCTION;NAME;NAMESPACE;DEVICE;IMPORT"
    "ARGUMENTS;CONSTANTS;RESULTS;WHERE;EXTERNAL;RECORDING;ENVIRONMENT;CARD"
    ${ARGN}
  )
endfunction()
