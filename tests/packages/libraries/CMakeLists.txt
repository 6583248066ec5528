cmake_minimum_required(VERSION 3.22)
project(libraries C CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(OPERATOR "" CACHE STRING "gdn, ragged, moe, conv2d or shipped")

set(gdn_function MODULE fla.ops.gated_delta_rule FUNCTION chunk_gated_delta_rule)
set(
  gdn_results
  CONSTANTS
  output_final_state=True
  RESULTS
  o
  final_state
)
set(
  heads
  "q: bf16[B, T, 2, 64]"
  "k: bf16[B, T, 2, 64]"
  "v: bf16[B, T, 2, 64]"
  "g: fp32[B, T, 2]"
  "beta: bf16[B, T, 2]"
)

set(
  gdn
  ${gdn_function}
  ARGUMENTS
  ${heads}
  "initial_state: fp32[B, 2, 64, 64] optional"
  ${gdn_results}
)
set(
  ragged
  ${gdn_function}
  ARGUMENTS
  ${heads}
  "initial_state: fp32[N, 2, 64, 64]"
  "cu_seqlens: i64[N + 1]"
  ${gdn_results}
)
set(
  moe
  MODULE
  liger_kernel.ops.fused_moe
  FUNCTION
  LigerFusedMoEFunction.apply
  ARGUMENTS
  "x: fp16[T, 64]"
  "gate_up_proj: fp16[E, 64, 64]"
  "down_proj: fp16[E, 64, 32]"
  "top_k_index: i32[T, 2]"
  "top_k_weights: fp16[T, 2]"
  RESULTS
  out
)
set(
  conv2d
  MODULE
  flag_gems.ops.conv2d
  FUNCTION
  conv2d
  ARGUMENTS
  "input: fp32[N, C, H, W]"
  "weight: fp32[K, C, 3, 3]"
  "bias: fp32[K] optional"
  CONSTANTS
  padding=1
  RESULTS
  out
  ENVIRONMENT
  GEMS_VENDOR=nvidia
  FLAGGEMS_DB_URL=sqlite://
)

if(OPERATOR STREQUAL "shipped")
  # B is a constexpr of FLA's kernels, so each value has its own variants.
  infini_add_operator(ops NAME gdn C_API NO_JIT ${gdn} WHERE "B == 1")
  add_executable(shipped shipped.cc from_c.c)
  target_link_libraries(shipped PRIVATE ops)
else()
  infini_add_operator(ops NAME ${OPERATOR} C_API SHARED ${${OPERATOR}})
endif()
