cmake_minimum_required(VERSION 3.22)
project(layers CXX)

find_package(InfiniBuild CONFIG REQUIRED)

set(LAYER "" CACHE STRING "gdn or moe")
set(MORE "" CACHE STRING "More arguments for each infini_add_jit_launcher")
if(LAYER STREQUAL "gdn")
  set(intra fla.ops.gated_delta_rule.chunk_fwd_intra)
  set(rule chunk_gated_delta_rule_fwd_kernel)
  infini_add_jit_launcher(
    k
    MODULE fla.ops.utils.cumsum
    KERNEL chunk_local_cumsum_scalar_kernel
    NAME cumsum
    ${MORE}
  )
  infini_add_jit_launcher(k MODULE ${intra} KERNEL ${rule}_intra_sub_chunk NAME intra ${MORE})
  infini_add_jit_launcher(k MODULE ${intra} KERNEL ${rule}_inter_solve NAME solve ${MORE})
  infini_add_jit_launcher(
    k
    MODULE fla.ops.common.chunk_delta_h
    KERNEL ${rule}_h_blockdim64
    NAME states
    ${MORE}
  )
  infini_add_jit_launcher(
    k
    MODULE fla.ops.common.chunk_o
    KERNEL chunk_fwd_kernel_o
    NAME output
    ${MORE}
  )
else()
  infini_add_jit_launcher(
    k
    MODULE vllm.model_executor.layers.fused_moe.fused_moe
    KERNEL fused_moe_kernel
    NAME experts
    ${MORE}
  )
  infini_add_jit_launcher(k SOURCE gate.py KERNEL gate ${MORE})
endif()

add_executable(layer ${LAYER}.cc)
target_link_libraries(layer PRIVATE k)
