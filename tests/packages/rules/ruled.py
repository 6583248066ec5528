import inspect

import triton
import triton.language as tl

choices = {"do_not_specialize": ["unspecialized", "wide_unspecialized"]}
if "do_not_specialize_on_alignment" in inspect.signature(triton.jit).parameters:
    choices["do_not_specialize_on_alignment"] = ["unaligned"]


@triton.jit(**choices)
def ruled(
    plain,
    unspecialized,
    unaligned,
    constant: tl.const,
    wide: tl.int64,
    wide_unspecialized: tl.int64,
):
    pass
