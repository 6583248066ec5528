"""One training step of a small decoder that uses Liger Kernel's norms, RoPE, gate and loss."""

import sys

import torch
from liger_kernel.ops.cross_entropy import LigerCrossEntropyFunction
from liger_kernel.ops.rms_norm import LigerRMSNormFunction
from liger_kernel.ops.rope import LigerRopeFunction
from liger_kernel.ops.swiglu import LigerSiLUMulFunction

WORDS, WIDTH, HEADS, LENGTH = 200, 128, 4, 24
torch.manual_seed(0)
torch.set_default_device(sys.argv[1])


def weight(*shape):
    return (torch.randn(shape) / shape[0] ** 0.5).requires_grad_()


def norm(x):
    return LigerRMSNormFunction.apply(x, torch.ones(WIDTH, requires_grad=True), 1e-6)


def layer(x):
    q, k, v = (
        (norm(x) @ weight(WIDTH, 3 * WIDTH)).view(2, LENGTH, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    )
    angles = torch.rand(1, LENGTH, WIDTH // HEADS // 2).repeat(1, 1, 2)
    q, k = LigerRopeFunction.apply(q, k, angles.cos(), angles.sin())
    attended = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + attended.transpose(1, 2).flatten(2)
    gate, up = (norm(x) @ weight(WIDTH, 300) for _ in range(2))
    return x + LigerSiLUMulFunction.apply(gate, up) @ weight(300, WIDTH)


tokens = torch.randint(WORDS, (2, LENGTH))
logits = (norm(layer(layer(weight(WORDS, WIDTH)[tokens]))) @ weight(WIDTH, WORDS)).flatten(0, 1)
expected = torch.nn.functional.cross_entropy(logits, tokens.flatten())
loss = LigerCrossEntropyFunction.apply(logits.clone(), tokens.flatten(), None)[0]
torch.testing.assert_close(loss, expected)
loss.backward()
