"""A kernel that prints a value at compile time. The kernel's file computes the value."""

import re
import textwrap

HEAD = "import triton\nimport triton.language as tl\n"
KERNEL = """
@triton.jit
def put(out):
    tl.static_print("seen", SEEN)
    tl.store(out, 1)
"""
CALL = 'KERNEL put SIGNATURES "*i32"'


def showing(text):
    """Return the source of a kernel file. `text` starts on line 3, and must set VALUE."""
    body = textwrap.dedent(text).strip()
    return f"{HEAD}{body}\nSEEN = tl.constexpr(repr(VALUE))\n{KERNEL}"


def seen(output):
    """Return the values that the kernel printed, with one line for each architecture."""
    return "\n".join(re.findall(r"^seen (.*)", output, re.MULTILINE))
