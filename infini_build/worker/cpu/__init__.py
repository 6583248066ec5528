"""The CPU device's compiler. It translates Triton IR to C++, and builds a shared object."""

# The worker's archive has these next to this file. The last two come from the C++ runtime.
HEADERS = ("prelude.h", "dot.h", "ptx.h", "cpu_kernel.h", "float_formats.h")
