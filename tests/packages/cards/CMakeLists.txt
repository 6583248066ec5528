# Each test writes down which card it ran on. No test ends until TOGETHER tests have started.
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
