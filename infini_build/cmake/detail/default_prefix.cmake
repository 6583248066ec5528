# The infini-build command passes this file to cmake -C. A preset, a -D option and a
# value that is already in CMake's cache all override this default.
set(CMAKE_INSTALL_PREFIX "${CMAKE_BINARY_DIR}/install" CACHE PATH "Where to install")
