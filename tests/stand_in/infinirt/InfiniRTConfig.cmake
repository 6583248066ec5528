set(InfiniRT_ENABLED_BACKENDS "cpu;hygon")
set(InfiniRT_WITH_CPU ON)
set(InfiniRT_WITH_HYGON ON)
include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
