"""Calls FLA's gated delta rule for a prompt, and then for more tokens."""

import sys

import torch
from fla.ops.gated_delta_rule import chunk_gated_delta_rule

torch.manual_seed(0)
place = {"device": sys.argv[1], "dtype": torch.bfloat16}
options = {"output_final_state": True, "use_qk_l2norm_in_kernel": True}
state = None
for length in (100, 37):
    q, k, v = torch.randn(3, 1, length, 2, 64, **place)
    g, beta = -0.1 * torch.rand(1, length, 2).to(sys.argv[1]), torch.rand(1, length, 2, **place)
    state = chunk_gated_delta_rule(q, k, v, g=g, beta=beta, initial_state=state, **options)[1]
