"""Writes a layer's input files or, with `compare`, prints how far its outputs are from Python's.

Usage: reference.py <layer> <cpu or cuda> [compare]. On a GPU it also runs the library's own code.
"""

import ast
import importlib
import importlib.util
import json
import sys
from pathlib import Path

import torch
from torch.nn import functional

HALF = torch.bfloat16


def gdn_inputs():
    batch, length, heads, value_heads, width = sizes = 2, 200, 2, 4, 64
    q, k = (functional.normalize(torch.randn(batch, length, heads, width), dim=-1) for _ in "qk")
    return sizes, {
        "q": q.to(HALF),
        "k": k.to(HALF),
        "v": torch.randn(batch, length, value_heads, width).to(HALF),
        "g": -torch.rand(batch, length, value_heads) / 10,
        "beta": torch.rand(batch, length, value_heads).to(HALF),
        "first_state": torch.randn(batch, value_heads, width, width),
    }


def gdn_by_formula(q, k, v, g, beta, first_state):
    q, k = (x.repeat_interleave(v.shape[2] // k.shape[2], 2) for x in (q, k))
    state, outputs = first_state, []
    for t in range(q.shape[1]):
        state = state * g[:, t, :, None, None].exp()
        change = beta[:, t, :, None] * (v[:, t] - torch.einsum("bhk,bhkv->bhv", k[:, t], state))
        state = state + k[:, t, :, :, None] * change[:, :, None]
        outputs.append(torch.einsum("bhk,bhkv->bhv", q[:, t], state) / q.shape[-1] ** 0.5)
    return {"out": torch.stack(outputs, 1).to(HALF), "last_state": state}


def gdn_by_library(first_state, **inputs):
    rule = importlib.import_module("fla.ops.gated_delta_rule").chunk_gated_delta_rule
    out, state = rule(**inputs, initial_state=first_state, output_final_state=True)
    return {"out": out, "last_state": state}


def moe_inputs():
    tokens, chosen, width, inner, count = 50, 2, 256, 128, 8
    weights, routes = torch.randn(tokens, count).softmax(-1).topk(chosen)
    order, experts = [], []
    for expert in range(count):
        rows = (routes.flatten() == expert).nonzero().flatten().tolist()
        rows += [tokens * chosen] * (-len(rows) % 16)
        order += rows
        experts += [expert] * (len(rows) // 16)
    tables = {"order": order, "experts": experts, "count": [len(order)], "routes": routes.tolist()}
    return (tokens, chosen, width, inner, len(order)), {
        "x": torch.randn(tokens, width).to(HALF),
        "up": (torch.randn(count, 2 * inner, width) / 16).to(HALF),
        "down": (torch.randn(count, width, inner) / 16).to(HALF),
        "weights": weights,
    } | {name: torch.tensor(table, dtype=torch.int32) for name, table in tables.items()}


def moe_by_formula(x, up, down, weights, routes, **_):
    first, second = torch.einsum("tw,tcnw->tcn", x, up[routes.long()]).chunk(2, -1)
    out = torch.einsum("tcn,tcwn->tcw", functional.silu(first) * second, down[routes.long()])
    return {"out": (out * weights[..., None]).to(HALF)}


def vllm_launcher():
    """Copy vLLM's kernels and launch function out of their module, which needs all of vLLM."""
    root = Path(importlib.util.find_spec("vllm").origin).parent
    text = (root / "model_executor/layers/fused_moe/fused_moe.py").read_text()
    wanted = {"write_zeros_to_output", "fused_moe_kernel", "invoke_fused_moe_triton_kernel"}
    nodes = [node for node in ast.parse(text).body if getattr(node, "name", "") in wanted]
    Path("cut_out.py").write_text(
        "from __future__ import annotations\nimport triton\nimport triton.language as tl\n"
        "warn_if_moe_use_td_ineffective = resolve_moe_use_td = lambda *_, **__: False\n"
        + "\n".join(map(ast.unparse, nodes))
    )
    sys.path.append(".")
    return importlib.import_module("cut_out")


def moe_by_library(x, up, down, weights, order, experts, count, routes):
    vllm = vllm_launcher()
    config = {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 32, "GROUP_SIZE_M": 1}

    def multiply(a, b, last):
        c = a.new_empty(*routes.shape, b.shape[1])
        routing = weights, order, experts, count, last, 1 if last else routes.shape[1]
        vllm.invoke_fused_moe_triton_kernel(
            a, b, c, None, None, *routing, config, vllm.tl.bfloat16, *[False] * 5
        )
        return c

    both = multiply(x, up, False)
    gated = x.new_empty(routes.numel(), down.shape[2])
    importlib.import_module("gate").gate[(len(gated),)](gated, both, gated.shape[1])
    return {"out": multiply(gated, down, True)}


def distance(wanted):
    """Return the largest difference, as a fraction of the largest value."""
    shares = []
    for name, tensor in wanted.items():
        found = torch.frombuffer(bytearray(Path(name).read_bytes()), dtype=tensor.dtype).float()
        values = tensor.cpu().flatten().float()
        shares.append((found - values).abs().max() / values.abs().max())
    return float(torch.stack(shares).max())


def main(layer, device, compare=None):
    torch.manual_seed(0)
    sizes, inputs = globals()[f"{layer}_inputs"]()
    if not compare:
        for name, tensor in inputs.items():
            Path(name).write_bytes(bytes(tensor.contiguous().flatten().view(torch.uint8).tolist()))
        print(*sizes)
        return
    wide = {name: tensor.float() for name, tensor in inputs.items()}
    distances = {"formula": distance(globals()[f"{layer}_by_formula"](**wide))}
    if device != "cpu":
        on_card = {name: tensor.to(device) for name, tensor in inputs.items()}
        distances["library"] = distance(globals()[f"{layer}_by_library"](**on_card))
    print(json.dumps(distances))


main(*sys.argv[1:])
