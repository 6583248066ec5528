"""2-D convolution as a matrix product (implicit GEMM).

The left matrix is never stored. The kernel loads each of its tiles directly from the input images.
"""

import triton
import triton.language as tl
from tiles import activate, product


def depth(args):
    """Return the number of products that are summed for one output element."""
    return args["in_channels"] // args["groups"] * args["KERNEL_H"] * args["KERNEL_W"]


@triton.autotune(
    configs=[
        triton.Config({"BLOCK_M": 64, "BLOCK_N": 32, "BLOCK_K": 16}, num_warps=4, num_stages=2),
        triton.Config({"BLOCK_M": 32, "BLOCK_N": 32, "BLOCK_K": 32}, num_warps=4, num_stages=3),
    ],
    key=["in_channels", "out_channels", "out_height", "out_width", "KERNEL_H", "KERNEL_W"],
)
@triton.heuristics(
    {
        "HAS_BIAS": lambda args: args["bias"] is not None,
        "EVEN_K": lambda args: depth(args) % args["BLOCK_K"] == 0,
    }
)
@triton.jit(do_not_specialize=["batch"])
def conv2d(
    x,  # [batch, in_channels, height, width]
    weight,  # [out_channels, in_channels / groups, KERNEL_H, KERNEL_W]
    bias,  # [out_channels], or None
    out,  # [batch, out_channels, out_height, out_width]
    batch,
    in_channels,
    height,
    width,
    out_channels,
    out_height,
    out_width,
    groups,
    KERNEL_H: tl.constexpr,
    KERNEL_W: tl.constexpr,
    HAS_BIAS: tl.constexpr,
    EVEN_K: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
    stride_h=1,
    stride_w=1,
    padding_h=0,
    padding_w=0,
    dilation_h=1,
    dilation_w=1,
    ACTIVATION: tl.constexpr = "none",
):
    """Each program instance computes BLOCK_M pixels of BLOCK_N output channels of one group."""
    group = tl.program_id(2)
    group_inputs = in_channels // groups
    group_outputs = out_channels // groups
    taps = group_inputs * KERNEL_H * KERNEL_W
    area = out_height * out_width

    pixels = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    image = (pixels // area).to(tl.int64)
    top = pixels % area // out_width * stride_h - padding_h
    left = pixels % out_width * stride_w - padding_w
    planes = x + (image * in_channels + group * group_inputs) * height * width

    in_group = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    channels = group * group_outputs + in_group
    real_pixel = (image < batch)[:, None]
    real_channel = (in_group < group_outputs)[None, :]

    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, taps, BLOCK_K):
        tap = start + tl.arange(0, BLOCK_K)
        plane = tap // (KERNEL_H * KERNEL_W)
        row = top[:, None] + (tap // KERNEL_W % KERNEL_H * dilation_h)[None, :]
        column = left[:, None] + (tap % KERNEL_W * dilation_w)[None, :]
        seen = real_pixel & (row >= 0) & (row < height) & (column >= 0) & (column < width)
        weighted = real_channel
        if not EVEN_K:
            seen = seen & (tap < taps)[None, :]
            weighted = weighted & (tap < taps)[:, None]
        places = planes[:, None] + (plane[None, :] * height + row) * width + column
        patches = tl.load(places, mask=seen, other=0.0)
        filters = tl.load(weight + channels[None, :] * taps + tap[:, None], weighted, other=0.0)
        total += product(patches, filters)

    if HAS_BIAS:
        total += tl.load(bias + channels[None, :], mask=real_channel, other=0.0).to(tl.float32)
    offsets = (image[:, None] * out_channels + channels[None, :]) * area + (pixels % area)[:, None]
    tl.store(out + offsets, activate(total, ACTIVATION), mask=real_pixel & real_channel)
