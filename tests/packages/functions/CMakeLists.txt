cmake_minimum_required(VERSION 3.22)
project(functions C CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(common SOURCE functions.py C_API)
infini_add_operator(
  ops
  ${common}
  SHARED
  FUNCTION Chain.apply
  NAME chain
  ARGUMENTS "x: fp32|fp16[A, B] strided" "state: fp32[B] optional"
  CONSTANTS steps=3
  RESULTS out new_state
)
infini_add_operator(
  ops
  ${common}
  FUNCTION add_in_place
  ARGUMENTS "x: i32[N]" "y: i32[N]"
  RESULTS out
)
infini_add_operator(ops ${common} FUNCTION counted ARGUMENTS "x: i32[N]" RESULTS out)
infini_add_operator(ops ${common} FUNCTION ragged ARGUMENTS "lengths: i64[N]" RESULTS out)
infini_add_operator(ops ${common} FUNCTION product ARGUMENTS "x: u8[N]" "n: int" RESULTS out)

infini_add_operator(
  fixed
  ${common}
  NO_JIT
  OVERLAP
  FUNCTION shifted
  ARGUMENTS "x: fp32[N]" "by: float"
  RESULTS out
  WHERE "N < 1000"
)
infini_add_operator(
  fixed
  SOURCE functions.py
  FUNCTION projected
  ARGUMENTS "x: fp32[M, 2]" "weight: fp32[N, 2]"
  RESULTS y total
  EXTERNAL aten.mm positives
)

add_executable(scenarios scenarios.cc)
target_link_libraries(scenarios PRIVATE ops fixed)
add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE fixed)
