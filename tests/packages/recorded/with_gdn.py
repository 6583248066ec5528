"""FLA's gated delta rule, for a prompt and then for one more token."""

import sys

import torch
from fla.ops.gated_delta_rule import chunk_gated_delta_rule, fused_recurrent_gated_delta_rule

torch.manual_seed(0)
place = {"device": sys.argv[1], "dtype": torch.bfloat16}
q, k, v = torch.randn(3, 1, 101, 2, 64, **place)
g, beta = -0.1 * torch.rand(1, 101, 2, device=sys.argv[1]), torch.rand(1, 101, 2, **place)


def run(rule, tokens, state):
    q_, k_, v_, g_, beta_ = (each[:, tokens] for each in (q, k, v, g, beta))
    options = {"output_final_state": True, "use_qk_l2norm_in_kernel": True}
    return rule(q_, k_, v_, g=g_, beta=beta_, initial_state=state, **options)[1]


state = run(chunk_gated_delta_rule, slice(100), None)
state = run(fused_recurrent_gated_delta_rule, slice(100, None), state)
whole = run(fused_recurrent_gated_delta_rule, slice(None), None)
torch.testing.assert_close(state, whole, atol=0.03, rtol=0.03)
