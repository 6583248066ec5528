"""The CPU device's compiler: Triton IR, to C++, to a shared object."""
