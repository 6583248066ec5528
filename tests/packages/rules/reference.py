"""Prints the signatures that Triton's own JIT chooses for the same arguments as signatures.cc."""

import sys

import triton
import triton.language as tl
from ruled import ruled
from triton.backends.compiler import GPUTarget


class StandInDriver:
    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)


class Tensor:
    dtype = tl.float16

    def __init__(self, address):
        self.data_ptr = lambda: int(address)


READERS = {
    "i": int,
    "u": int,
    "b": lambda text: text == "1",
    "f": float,
    "p": Tensor,
    "n": lambda _: None,
}


def show(compile, **_):
    (attrs,) = compile["configs"]
    items = []
    for index, name in enumerate(ruled.arg_names):
        kind = compile["signature"][name].replace("*k", "*").replace("u1", "i1")
        folded = [v for k, v in compile["constants"].items() if k in {name, (index,)}]
        if isinstance(attrs, dict):
            aligned = ["tt.divisibility", 16] in attrs.get((index,), [])
        else:
            aligned = index in getattr(attrs, "divisible_by_16", ()) or index in getattr(
                attrs, "divisibility_16", ()
            )
        if folded:
            items.append("None" if folded == [None] else kind.replace("constexpr", "i32") + ":1")
        else:
            items.append(kind + ":16" * aligned)
    print(", ".join(items))
    return True  # Compile nothing.


triton.runtime.driver.set_active(StandInDriver())
if hasattr(triton, "knobs"):
    triton.knobs.runtime.jit_cache_hook = show
else:
    triton.runtime.JITFunction.cache_hook = show
for start in range(1, len(sys.argv), 6):
    ruled.run(
        *(READERS[word[0]](word[1:]) for word in sys.argv[start : start + 6]),
        grid=(1,),
        warmup=True,
    )
