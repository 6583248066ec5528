"""Call Triton kernels from C++ with one CMake call.

The interface is the command line, CMake and the generated C++. Every module here is private.
"""

__version__ = "0.2.0"
