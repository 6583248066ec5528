"""The arguments for each function of the sample. T is the size that varies."""

import re
from typing import NamedTuple


class Case(NamedTuple):
    arguments: str  # As in ARGUMENTS, with spaces between the entries. `a b: fp32[T]` is two.
    results: int = 0
    constants: str = ""
    # Arguments are random, except these. They are expressions with PyTorch's names.
    values: dict[str, str] | None = None
    # An expression for the results. Without one, Triton's interpreter runs the function.
    reference: str = ""
    # An expression for each parameter that takes an object. A small function then makes the call.
    objects: dict[str, str] | None = None
    more: str = ""  # More keywords.
    tolerance: float = 0  # The default depends on the dtype.

    @property
    def declared(self):
        entries = re.findall(r"([\w ]+): (\w+(?:\[.*?\])?)", self.arguments)
        return {name: text for names, text in entries for name in names.split()}


VOXELS = {"param": "m.VoxelizationParameter((-2, -2, -2), (2, 2, 2), (0.5, 0.5, 0.5), 2)"}
GEMS = "ENVIRONMENT GEMS_VENDOR=nvidia FLAGGEMS_DB_URL=sqlite://"
CASES = {
    "vllm.models.qwen4_exp.amd.ops.qsa_prepare:qsa_prepare": Case(
        "q: fp32[T, 128] k: fp32[T, 64] cos_sin_cache: fp32[256, 32] q_out: fp32[T, 2, 64] "
        "positions logical_positions state_slots compressed_slots main_slot_mapping: i64[T] "
        "q_norm_weight k_norm_weight main_q_norm_weight main_k_norm_weight: fp32[64] "
        "state_cache: fp32[1, 4, 64] state_block_table: i32[1, 1] query_start_loc: i32[2] "
        "compressed_cache: fp32[16, 16, 64] k_work_metadata: i32[T, 2] main_qkv: fp32[T, 384] "
        "main_kv_cache: fp32[16, 16, 1, 128] eps main_eps main_k_scale main_v_scale: float",
        2,
        "compress_ratio=4 mrope_section=None rope_pos_offset=None",
        dict.fromkeys(["positions", "logical_positions", "main_slot_mapping"], "arange(T)")
        | {"state_slots": "arange(T) % 4", "compressed_slots": "arange(T) // 4"}
        | {"state_block_table": "zeros(1, 1)", "query_start_loc": "tensor([0, T])"}
        | {"k_work_metadata": "stack([zeros(T), arange(T)], 1)"},
        tolerance=0.02,  # The kernel rounds to bf16, and the interpreter cuts the bits off.
    ),
    "vllm.model_executor.determinism.batch_invariant:matmul_descriptor_persistent": Case(
        "a: fp16[T, 64] b: fp16[64, 96] bias: fp16[96]",
        1,
        reference="[(a.double() @ b.double() + bias).half()]",
    ),
    "vllm.third_party.flash_linear_attention.ops.fused_gdn_prefill_post_conv:"
    "fused_post_conv_prep": Case(
        "conv_output: fp16[T, 256] a b: fp16[T, 4] A_log dt_bias: fp32[4]",
        5,
        "num_k_heads=2 head_k_dim=32 head_v_dim=32",
    ),
    "vllm.models.inkling.amd.ops.rel_attention_decode:inkling_rel_attention_split_kv_decode": Case(
        "q out: fp16[2, 16, 32] key_cache value_cache: fp16[32, 16, 2, 32] block_table: i32[2, 16] "
        "cache_seqlens: i32[2] rel_logits: fp32[2, 16, 8] softmax_scale: float max_kv_len: int",
        1,
        "window_left=-1 rel_extent=8",
        {"block_table": "randperm(32).view(2, 16)", "cache_seqlens": "tensor([T, 1])"}
        | {"max_kv_len": "T"},
    ),
    "vllm.models.minimax_m3.amd.ops.indexer_context_parallel:indexer_context_scores": Case(
        "idx_q: fp16[2, 4, 128] index_cache: fp16[4, 128, 128] block_table: i32[2, 2] "
        "seq_lens: i32[2] max_seq_len: int sm_scale: float",
        1,
        "rank=0 world_size=1 max_query_len=1",
        {"block_table": "randperm(4).view(2, 2)", "seq_lens": "full([2], T)", "max_seq_len": "T"},
    ),
    "vllm.model_executor.kernels.linear.mxfp8.rocm_block32_gemm:_launch": Case(
        "x: fp8e4nv[T, 128] x_scale: u8[T, 4] weight: fp8e4nv[64, 128] weight_scale: u8[2, 4] "
        "out: fp32[T, 64]",
        values={"x_scale": "randint(125, 129, [T, 4])", "weight_scale": "full([2, 4], 126)"},
        reference="[out.copy_((x.float() * exp2(x_scale - 127.0).repeat_interleave(32, 1)) "
        "@ weight.float().T / 2)][:0]",
        objects={"cfg": "m._Config(False, 32, 32, 64, 2, False, 4, 2, 16, 0)"},
    ),
    "sglang.kernels.ops.quantization.w4a16_small_m_gfx1151:w4a16_small_m_gemm": Case(
        "x: bf16[T, 512] w: i32[128, 64] s: bf16[128, 4]", 1
    ),
    "sglang.kernels.ops.mamba.mamba_state_scatter_triton:_launch_track_mamba_states": Case(
        "conv_states: fp16[512, 24] ssm_states: fp32[512, 40] mamba_track_mask: i1[T] "
        "cache_indices mamba_track_indices: i32[T] batch_size: int",
        0,
        "num_layers=1 conv_strides=(0,24) ssm_strides=(0,40) conv_state_numel_per_row=24 "
        "ssm_state_numel_per_row=40 check_freed_slots=True",
        {"cache_indices": "arange(T)", "mamba_track_indices": "511 - arange(T)", "batch_size": "T"},
    ),
    "sglang.kernels.ops.diffusion.gemm.magi2_moe_triton:_grouped_experts": Case(
        "a: bf16[256, 64] blk_e: i32[2] npp: i32[1] pos: i32[T, 2] topk_weights: fp32[T, 2] "
        "w13: bf16[2, 256, 64] w2: bf16[2, 64, 128] n: int alpha limit: float",
        1,
        "out_dtype=torch.bfloat16 bm=128 dn_bn=256 dn_bk=64 dn_cfg=(4,3)",
    ),
    "sglang.kernels.ops.attention.unlimited_ocr_dash.route:_launch_entmax": Case(
        "rows: int scores: fp32[T, 30] img: i8[T, 30] base fit: i32[T] out_idx: i32[T, 8] "
        "out_bias: fp32[T, 8] idx_scale prior_floor sigma: float",
        0,
        "has_img=True W=30 budget=8 M=8 block_w=32 has_win=False fit_sel=0 rel=False",
        {"rows": "T"},
    ),
    "sglang.srt.layers.moe.fused_moe_triton.fused_marlin_moe:situ_and_mul_active": Case(
        "output: fp16[T, 48] x: fp16[T, 96] sorted_token_ids: i32[T] "
        "num_tokens_post_padded: i32[1] situ_beta linear_beta: float",
        values={"sorted_token_ids": "randperm(T)", "num_tokens_post_padded": "tensor([T])"},
    ),
    "sglang.kernels.ops.moe.deepep_waterfill_kernels:materialize_waterfill_dispatch_fused": Case(
        "topk_ids: i64[T, 2] topk_weights: fp32[T, 2] rank_load: i64[4] shared_weight: float",
        2,
        "num_routed_experts=16 world_size=4 source_rank=1",
        {"topk_ids": "randint(16, [T, 2])", "rank_load": "tensor([5, 90, 20, 7])"},
    ),
    "fla.ops.common.gate:chunk_gate_cumsum_bwd": Case(
        "dg g: fp32[2, T, 3] A_log dt_bias: fp32[3]", 3
    ),
    "fla.ops.gated_oja_rule2.wy_fast:recompute_w_u_fwd_oja2": Case(
        "k v b_gate c_gate gv A: fp32[2, T, 2, 64]", 3
    ),
    "fla.ops.rebased.parallel:ParallelBasedFunction.apply": Case(
        "q k v: fp32[1, 2, T, 16] scale: float", 2
    ),
    "fla.ops.ttt.fused_chunk:fused_chunk_ttt_linear_bwd_h": Case(
        "q k v do: fp32[1, T, 2, 16] w b: fp32[2, 16] eta: fp32[1, T, 2, 1] scale eps: float",
        6,
        values={"eta": "rand(1, T, 2, 1) / 200"},
    ),
    "fla.modules.norm.layernorm:layer_norm_fwd": Case(
        "x residual: fp16[T, 80] weight bias: fp16[80]", 4
    ),
    "fla.ops.gdn2.chunk_bwd_intra:chunk_gdn2_bwd_intra": Case(
        "q k g b dq dk db dg: fp32[1, T, 2, 24] dAqk dAkk: fp32[1, T, 2, 64]",
        4,
        values={"g": "-rand(1, T, 2, 24).cumsum(1) / 50"},
    ),
    "flag_gems.ops.masked_select:masked_select": Case(
        "inp: fp32[T, 30] mask: i1[T, 1]", 1, reference="[inp.masked_select(mask)]", more=GEMS
    ),
    "flag_gems.ops.randperm:sort_by_key": Case(
        "key value: i32[T]",
        1,
        "valid_bits=32",
        {"key": "randperm(T)"},
        "[value[key.argsort()]]",
        more=f'{GEMS} WHERE "T <= 2048"',  # Longer inputs draw random numbers.
    ),
    "flag_gems.fused.instance_norm:InstanceNorm.apply": Case(
        "x: fp32[2, 3, T, 2] weight bias: fp32[3]",
        1,
        "use_input_stats=True",
        reference="[nn.functional.instance_norm(x, weight=weight, bias=bias)]",
        more=GEMS,
    ),
    "flag_gems.experimental_ops.rmsnorm:rmsnorm": Case(
        "input_tensor: fp32[3, T] weight: fp32[T]",
        1,
        reference="[nn.functional.rms_norm(input_tensor, [T], weight, 1e-6)]",
        more=GEMS,
    ),
    "flag_gems.experimental_ops.mv:_launch_mv_kernel": Case(
        "A: fp32[5, T] x: fp32[T] y: fp32[5]", reference="[y.copy_(A @ x)][:0]", more=GEMS
    ),
    "flag_gems.ops.addr:addr": Case(
        "input vec2: fp32[40] vec1: fp32[T] beta alpha: float",
        1,
        reference="[addr(input, vec1, vec2, beta=beta, alpha=alpha)]",
        more=GEMS,
    ),
    "liger_kernel.ops.mhc:mhc_post_res_bwd": Case(
        "x grad_out: fp32[T, 4, 40] f_out: fp32[T, 40] h_post: fp32[T, 4] h_res: fp32[T, 4, 4]", 4
    ),
    "liger_kernel.ops.multi_token_attention:_mask_zero_forward": Case(
        "scores: fp32[2, 3, T, T]", 1, reference="[scores.tril()]"
    ),
    "liger_kernel.ops.qwen2vl_mrope:qwen2vl_mrope_forward": Case(
        "q: fp32[2, 4, T, 32] k: fp32[2, 2, T, 32] cos sin: fp32[3, 2, T, 32]",
        4,
        "mrope_section=(4,6,6)",
    ),
    "liger_kernel.ops.mlp:swiglu_backward_dGU": Case(
        "dO: fp16[2, T, 64] down_weight: fp16[64, 32] AGU: fp16[2, T, 96] "
        "gate_multiplier down_multiplier: float",
        objects={
            "fwd_best_config": "m.triton.Config("
            "{'BLOCK_M': 32, 'BLOCK_N': 32, 'BLOCK_K': 32, 'GROUP_SIZE_M': 2})"
        },
    ),
    "liger_kernel.ops.multi_token_attention:_mask_zero_backward": Case(
        "grad: fp32[2, 3, T, T]", 1, reference="[grad.tril()]"
    ),
    "liger_kernel.ops.layer_norm:layer_norm_forward": Case(
        "X: fp32[2, 3, T] W B: fp32[T] eps: float",
        4,
        reference="[layer_norm(X, [T], W, B, eps), X.view(6, T), X.mean(2).view(6), "
        "rsqrt(X.var(2, False).view(6) + eps)]",
    ),
    "conch.reference.vision.voxelization:voxelization_stable": Case(
        "points: fp32[T, 4]", 3, objects=VOXELS
    ),
    "conch.reference.vision.voxelization:collect_point_features": Case(
        "points: fp32[3 * T, 4] num_points_per_voxel: i32[T] point_indices: i64[3 * T]",
        2,
        values={"num_points_per_voxel": "randint(4, [T])", "point_indices": "randperm(3 * T)"},
        objects=VOXELS,
    ),
    "conch.kernels.quantization.gemm:mixed_precision_gemm_launcher": Case(
        "output: fp16[T, 128] x: fp16[T, 128] w_q_packed: i32[16, 128] scales zeros: fp16[1, 128]",
        values={"scales": "rand(1, 128) / 50"},
        objects={
            "metadata": "import_module('conch.ops.quantization.gemm')"
            ".create_mixed_precision_metadata(x, w_q_packed, scales, zeros, 4, 0, 128)"
        },
    ),
    "conch.kernels.vision.bev_pool:bev_pool_launcher": Case(
        "output: fp32[1, 1, 16, 16, 6] image_feats: fp32[2 * T, 6] geom_feats: i32[2 * T, 4] "
        "interval_starts interval_lengths: i32[T]",
        values={"interval_starts": "2 * arange(T)", "interval_lengths": "randint(1, 3, [T])"}
        | {"geom_feats": "arange(2 * T)[:, None] // tensor([32, 2, 999, 999]) % 16"},
    ),
    "conch.kernels.quantization.fp8:static_scaled_fp8_quant_launcher": Case(
        "output_tensor: fp8e4nv[3, T] input_tensor: fp32[3, T] scale: fp32[1]",
        values={"scale": "tensor([0.25])"},
        reference="[output_tensor.copy_(input_tensor * 4)][:0]",
    ),
    "conch.kernels.activation.gelu_tanh_and_mul:gelu_tanh_and_mul_launcher": Case(
        "output: fp32[3, T] projections: fp32[3, 2 * T]",
        reference="[output.copy_(nn.functional.gelu(projections[:, :T], approximate='tanh') "
        "* projections[:, T:])][:0]",
    ),
}
