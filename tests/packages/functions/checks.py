"""Compares the operators with their Python functions. It prints one line for each check."""

import sys

import functions
import torch
from support.operator_calls import DEVICE, CallError, Operator, compare, random


def operator(name, results=1):
    return Operator(sys.argv[1], f"ops_{name}", results)


def message(call):
    try:
        call()
    except CallError as error:
        return str(error)
    return ""


def sizes_dtypes_and_layouts():
    chain = operator("chain", 2)
    for a, b in [(0, 3), (1, 1), (4, 4), (3, 16), (37, 5)]:
        for x in (random(a, b), random(b, a).T, random(a, 2 * b, dtype=torch.float16)[:, ::2]):
            for state in (None, random(b)):
                python = lambda *given: functions.Chain.apply(*given, 3)  # noqa: E731
                assert compare(chain, python, x, state, tolerance=2e-3)


def pythons_error():
    text = message(lambda: operator("chain", 2)(random(5, 7), None))
    assert "functions.py:" in text
    assert "ValueError: torch.Size([5, 7]) has 5 rows" in text


def results_in_the_arguments_memory():
    x, state = random(6, 3), random(3)
    expected = functions.Chain.apply(x, state, 3)
    operator("chain", 2).into(x, state, x, state)
    torch.testing.assert_close((x, state), expected)


def unaligned_results():
    x, out = random(6, 3), random(19)[1:].view(6, 3)
    operator("chain", 2).into(x, None, out, None)
    torch.testing.assert_close(out, functions.Chain.apply(x, None, 3)[0])


def overlapping_arguments():
    add = operator("add_in_place")
    assert compare(add, functions.add_in_place, *(random(3000, dtype=torch.int32) for _ in "xy"))
    x = random(3000, dtype=torch.int32)
    expected = functions.add_in_place(x.clone(), x.clone())
    add.into(x, x, x)
    assert x.equal(expected)


def reads():
    counted, ragged = operator("counted"), operator("ragged")
    for n in (0, 1, 9, 2000, 40):
        assert compare(counted, functions.counted, random(n, dtype=torch.int32))
        assert compare(ragged, functions.ragged, random(n, dtype=torch.int64).abs())
    assert counted.results(random(4, dtype=torch.int32))[1] == 2**64 - 1


def large_products():
    product, x = operator("product"), torch.zeros(3, dtype=torch.uint8, device=DEVICE)
    for n in (1, 2**15, -(2**16), 2**30):
        assert product(x, n)[0].item() == 3 * n * n
    assert "64 bits" in message(lambda: product(x, 2**31))


for check in (
    sizes_dtypes_and_layouts,
    pythons_error,
    results_in_the_arguments_memory,
    unaligned_results,
    overlapping_arguments,
    reads,
    large_products,
):
    check()
    print(check.__name__)
