// A mixture-of-experts layer that uses vLLM's fused kernel for both matrix
// products.
#include <k/experts.h>
#include <k/gate.h>

#include "tensor.h"

int main(int /*count*/, char** sizes) {
  const auto size = [sizes](int i) { return std::stol(sizes[i]); };
  const long tokens = size(1);
  const long chosen = size(2);
  const long width = size(3);
  const long inner = size(4);
  const long padded = size(5);
  constexpr auto kHalf = DType::kBFloat16;
  const Tensor x(kHalf, "x"), up(kHalf, "up"), down(kHalf, "down"),
      weights(DType::kFloat32, "weights");
  const Tensor order(DType::kInt32, "order"), experts(DType::kInt32, "experts"),
      count(DType::kInt32, "count");
  const size_t rows = tokens * chosen;
  const Tensor both(kHalf, rows * 2 * inner), gated(kHalf, rows * inner),
      out(kHalf, rows * width);

  const auto multiply = [&](const Tensor& a, const Tensor& b, const Tensor& c,
                            long n, long depth, bool last) {
    k::experts_args args;
    args.a_ptr = a, args.b_ptr = b, args.c_ptr = c;
    args.a_desc = args.b_desc = args.b_bias_ptr = args.a_scale_ptr =
        args.b_scale_ptr = nullptr;
    args.topk_weights_ptr = weights, args.sorted_token_ids_ptr = order;
    args.expert_ids_ptr = experts, args.num_tokens_post_padded_ptr = count;
    args.N = n, args.K = depth, args.EM = padded, args.num_valid_tokens = rows;
    args.stride_am = args.stride_bn = depth, args.stride_be = n * depth,
    args.stride_cm = n;
    args.stride_ak = args.stride_bk = args.stride_cn = 1;
    args.stride_asm = args.stride_ask = args.stride_bse = args.stride_bsk = 0;
    args.stride_bsn = args.stride_bbe = args.stride_bbn = 0;
    args.group_n = args.group_k = 0;
    args.BLOCK_SIZE_M = 16, args.BLOCK_SIZE_N = 64, args.BLOCK_SIZE_K = 32;
    args.GROUP_SIZE_M = args.SPLIT_K = 1;
    args.MUL_ROUTED_WEIGHT = last, args.top_k = last ? 1 : chosen,
    args.compute_type = kHalf;
    args.naive_block_assignment = args.use_fp8_w8a8 = args.use_int8_w8a8 =
        args.use_int8_w8a16 = false;
    args.per_channel_quant = args.per_out_ch_quant = args.HAS_BIAS =
        args.SWAP_AB = false;
    Show(k::experts({(padded / 16) * (n / 64)}, nullptr, args));
  };
  multiply(x, up, both, 2 * inner, width, false);
  Show(k::gate({rows}, nullptr, gated, both, inner));
  multiply(gated, down, out, width, inner, true);
  out.Save("out");
}
