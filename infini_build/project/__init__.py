"""Drives CMake, the build tool and ctest, and answers CMake when it configures."""
