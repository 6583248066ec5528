# An initial cache for the command line. A preset, a -D and an earlier choice
# all take precedence over it.
set(CMAKE_INSTALL_PREFIX "${CMAKE_BINARY_DIR}/install" CACHE PATH "Where to install")
