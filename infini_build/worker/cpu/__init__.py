"""The CPU device's compiler: Triton IR, to C++, to a shared object."""

# The archive carries these beside this file. The last two are the runtime's own.
HEADERS = ("prelude.h", "dot.h", "ptx.h", "cpu_kernel.h", "float_formats.h")
