cmake_minimum_required(VERSION 3.22)
project(operators_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(
  gdn
  MODULE
  fla.ops.gated_delta_rule
  FUNCTION
  chunk_gated_delta_rule
  ARGUMENTS
  "q: bf16[B, T, 16, 128]"
  "k: bf16[B, T, 16, 128]"
  "v: bf16[B, T, 16, 128]"
  "g: fp32[B, T, 16]"
  "beta: bf16[B, T, 16]"
  CONSTANTS
  output_final_state=True
  RESULTS
  o
  final_state
)
infini_add_operator(ops NAME gdn ${gdn})
infini_add_operator(ops NAME overlapped_gdn OVERLAP ${gdn})

set(attention ../../examples/decode_attention/attention.py)
infini_add_operator(
  ops
  SOURCE ${attention}
  FUNCTION decode_attention
  ARGUMENTS "q: fp32[B, H, 32]" "k: fp32[B, H, T, 32]" "v: fp32[B, H, T, 32]"
  RESULTS out
)
foreach(kernel normalize attend join)
  infini_add_jit_launcher(ops SOURCE ${attention} KERNEL ${kernel})
endforeach()

add_executable(operators_bench main.cc)
target_link_libraries(operators_bench PRIVATE ops)
