"""The Python code that find_package, our CMake functions and ctest call."""
