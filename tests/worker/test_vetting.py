"""The build finds out for which calls a pruner keeps a recorded winner."""

import pytest

KERNEL = """
import functools, os

variable = functools.cache(lambda: os.getenv('WIDE'))

def prune(configs, positional, **named):
    a = {{**positional, **named}}
    return configs[1:] if {test} else configs[:1]

@triton.autotune([triton.Config({{"B": n}}) for n in (1, 2)],
                 ["m"], {{"early_config_prune": prune}})
@triton.jit
def put(out, m, n, bias, B: tl.constexpr, gain=1):
    pass
"""
RECORDED = "out=*fp32@0, m=5, n=70, bias=None"


@pytest.mark.parametrize(
    ("test", "recorded", "kept_if"),
    [
        ("a['m'] == 5 and a['out'].dtype.itemsize == 4", "", ""),
        ("str(a['out'].dtype) == 'torch.float32' and a['out'].dtype != tl.float32", "", ""),
        ("a['n'] > 64", RECORDED, "n=70"),
        ("a['bias'] is None", RECORDED, "bias=None"),
        ("a['out'].data_ptr() % 16 == 0", RECORDED, "out=*fp32@0"),
        ("a['n'] > 64", "", None),
        ("'gain' not in a", RECORDED, None),
        ("os.getenv('WIDE') is None", RECORDED, None),
        ("variable() is None", RECORDED, None),
        ("'grid' in named", "", ""),
        ("named['grid'][0] > 0", RECORDED, None),
    ],
)
def test_the_answer_names_what_it_depends_on(read_kernel, test, recorded, kept_if):
    answer = read_kernel(KERNEL.format(test=test)).vet("m=5, out=*fp32", recorded)
    assert answer == "" if kept_if is None else answer.startswith(f"{kept_if}\nB=2,")


def test_the_answer_depends_on_which_tensors_are_the_same(read_kernel):
    worker = read_kernel(KERNEL.format(test="a['out'] is a['bias']"))
    for recorded, kept in {"out=*i8@0, bias=*i8@0": 2, "out=*i8@0, bias=*i8@256": 1}.items():
        assert worker.vet("m=5, out=*i8, bias=*i8", recorded).startswith(f"{recorded}\nB={kept},")
