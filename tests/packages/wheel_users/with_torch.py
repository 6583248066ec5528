import torch
from norms import _native, rms_norm

torch.manual_seed(0)


def report(name, out, x, weight):
    torch.cuda.synchronize()
    exact = torch.nn.functional.rms_norm(x.double(), weight.shape, weight.double(), 1e-6)
    close = torch.allclose(out.double(), exact, rtol=4 * torch.finfo(x.dtype).eps, atol=1e-6)
    print(f"{name}: {'right' if close and out.device == x.device else 'wrong'}")


for dtype in ("float32", "float16", "bfloat16"):
    for device in ("cuda", "cpu"):
        x = torch.randn(33, 4096, dtype=getattr(torch, dtype), device=device)
        report(f"{dtype} on {device}", rms_norm(x, x[0]), x, x[0])

x, weight = torch.randn(2501, 7, device="cuda").T, torch.randn(2502, device="cuda")[1:]
report("odd", rms_norm(x.requires_grad_(), weight), x, weight)

fresh, weight = torch.randn(8, 512, device="cuda"), torch.randn(512, device="cuda")
side, other = torch.cuda.Stream(), torch.cuda.Stream()


def behind_slow_work(name, call):
    """x gets its values late, so only a launch on the side stream sees them."""
    x = torch.zeros_like(fresh)
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        # Allocating for the first time can wait for the card.
        call(x)
        torch.cuda._sleep(10**9)
        x.copy_(fresh)
        out = call(x)
    report(name, out, fresh, weight)


def on_another_stream(x):
    out = torch.empty_like(x)
    _native.rms_norm(x, weight, out, 1e-6, other.cuda_stream)
    return out


behind_slow_work("behind slow work", lambda x: rms_norm(x, weight))
behind_slow_work("on another stream", on_another_stream)

x, graph = torch.zeros_like(fresh), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    out = rms_norm(x, weight)
x.copy_(fresh)
graph.replay()
report("in a graph", out, fresh, weight)

try:
    rms_norm(fresh, weight.cpu())
except ValueError as error:
    print(f"two devices: {error}")
