# Each test says where it ran. None ends until TOGETHER of them have started.
cmake_minimum_required(VERSION 3.22)
project(cards CXX)

find_package(InfiniBuild CONFIG REQUIRED)

enable_testing()
foreach(number RANGE 1 4)
  infini_add_test(
    NAME meet_${number}
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/meet.sh" ${number} ${TOGETHER}
  )
endforeach()
