"""The Triton options that a project may give, whichever Triton is installed.

Each option has a sample value that shows its type, or None if it accepts several types.
"""

# The options that exist only in some releases of Hygon's Triton.
HYGON_OPTIONS: dict[str, object] = {
    "async_copy_use_single_buffer": True,
    "buffer_cache_swizzle": False,
    "empty_arrive_after_mmac": False,
    "enable_mmacfuse": 0,
    "enable_v_mmac_cluster": 0,
    "mmac_layout_force": -1,
    "mmac_transposed": None,
    "mmac_warps_m": None,
    "num_ldmatrixes": 0,
    "optimize_epilogue": True,
    "reorder_instr": 1,
    "sched_latency": "none",
    "use_block_pingpong": None,
    "wasp_enabled": False,
    "wasp_num_load_warps": 4,
    "wasp_num_mma_warps": 4,
    "wdra_enabled": False,
    "wdra_num_load_regs": 0,
    "wdra_num_mma_regs_main": 0,
    "wdra_num_mma_regs_tail": 0,
}

KNOWN_OPTIONS: dict[str, object] = HYGON_OPTIONS | {
    "allow_flush_denorm": False,
    "cluster_dims": None,
    "enable_reflect_ftz": True,
    "instruction_sched_variant": "none",
    "kpack": 1,
    "launch_cooperative_grid": False,
    "launch_pdl": False,
    "matrix_instr_nonkdim": 0,
    "maxnreg": None,
    "num_buffers_warp_spec": 0,
    "num_consumer_groups": 0,
    "ptx_options": None,
    "ptx_version": None,
    "reg_dec_producer": 0,
    "reg_inc_consumer": 0,
    "sanitize_overflow": True,
    "schedule_hint": "none",
    "waves_per_eu": 0,
}
