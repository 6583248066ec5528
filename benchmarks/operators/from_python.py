"""Times FLA's gated delta rule from Python, and as a replayed graph. See main.cc for the output."""

import time

import torch
from fla.ops.gated_delta_rule import chunk_gated_delta_rule


def measure(length):
    def filled(value, *more, dtype=torch.bfloat16):
        return torch.full([1, length, 16, *more], value, dtype=dtype, device="cuda")

    given = [*(filled(0.05, 128) for _ in "qkv"), filled(-0.05, dtype=torch.float32), filled(0.5)]

    def call():
        return chunk_gated_delta_rule(*given, output_final_state=True)

    call()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    results = sum(each.nbytes for each in call())
    print(f"peak{length}", torch.cuda.max_memory_allocated() - before - results)
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
    with torch.cuda.graph(graph):
        call()
    for name, function in {"python": call, "graph": graph.replay}.items():
        for turn in range(-20, 300):
            start = time.perf_counter_ns()
            function()
            stream.synchronize()
            if turn >= 0:
                print(f"{name}{length}", time.perf_counter_ns() - start)


with torch.no_grad():
    measure(512)
    measure(4096)
