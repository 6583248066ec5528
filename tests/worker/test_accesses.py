"""A tuned kernel's variant says which buffers it reads and writes."""

import textwrap

import pytest

from infini_build.model import cache_file

pytestmark = pytest.mark.slow

KERNEL = """
@triton.jit
def moved(pointer, step):
    return pointer + step

@triton.jit(noinline=True)
def copy_one(source, target):
    tl.store(target, tl.load(source))

@triton.autotune([triton.Config({{}})], key=[])
@triton.jit
def put(a, b, c, n):
{body}
"""
# The accesses are for a, b, c, and other addresses.
BODIES = {
    "tl.store(moved(b, n), tl.load(moved(a, n))); tl.atomic_max(c, 1)": "r w rw -",
    "copy_one(a, b)": "r w - -",
    "tl.store(a if n > 2 else b, tl.load(c))": "w w r -",
    "for i in range(n):\n    tl.store(b, tl.load(a))\n    a += 1\n    b += 1": "r w - -",
    "for i in range(n):\n    tl.store(a, 1)\n    a, b, c = b, c, a": "w w w -",
    "while tl.load(a) > 0:\n    a, b = b, a\ntl.store(c, tl.load(a))": "r r w -",
    "if n > 2:\n    return\ntl.store(b, tl.load(a))": "r w - -",
    "tl.store(tl.load(a).to(tl.int64).to(tl.pointer_type(tl.int32)), 1)": "r - - w",
}
NAMES = {"0": "-", "1": "r", "2": "w", "3": "rw"}


def accesses(worker, signature):
    variant = worker.compile(worker.resolve(signature))
    return [NAMES[number] for number in cache_file.read_fields(variant)["accesses"].split()]


@pytest.mark.parametrize("body", BODIES)
def test_pointers_are_followed(read_kernel, body):
    text = KERNEL.format(body=textwrap.indent(body, "    "))
    found = accesses(read_kernel(text, "sm_90", device="nvidia"), "*i32, *i32, *i32, i32")
    assert " ".join([*found[:3], found[4]]) == BODIES[body]


@pytest.mark.triton(3, 4)
def test_descriptors_and_tuples(read_kernel):
    text = KERNEL.format(body="    a[1].store([0], b.load([0]) + tl.load(a[0]))")
    signature = "(*fp32, tensordesc<fp32[16]>), tensordesc<fp32[16]>, None, i32:1"
    assert accesses(read_kernel(text, "sm_90", device="nvidia"), signature) == ["r", "w", "r", "-"]
    made = "tl.make_tensor_descriptor({}, [16], [1], [16])"
    text = KERNEL.format(body=f"    {made.format('b')}.store([0], {made.format('a')}.load([0]))")
    signature = "*fp32:16, *fp32:16, None, i32:1"
    assert accesses(read_kernel(text, "sm_90", device="nvidia"), signature) == ["r", "w", "-"]
