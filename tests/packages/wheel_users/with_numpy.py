import numpy as np
from norms import rms_norm

random = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def verdict(x, weight):
    try:
        out = rms_norm(x, weight, eps=0.01)
    except (TypeError, ValueError) as error:
        return error
    exact = x.astype(np.float64)
    exact = exact / np.sqrt((exact**2).mean(-1, keepdims=True) + 0.01) * weight
    close = np.allclose(out, exact, rtol=4 * np.finfo(x.dtype).eps, atol=1e-6)
    return "right" if close and (out.shape, out.dtype) == (x.shape, x.dtype) else "wrong"


for name, arrays in {
    "float32": (normal(2, 3, 512), normal(512)),
    "float16": (normal(5, 256, dtype=np.float16), normal(256, dtype=np.float16)),
    "wide": (normal(3, 2501), normal(2501)),
    "one column": (normal(4, 1), normal(1)),
    "strided": (normal(64, 7).T, normal(128)[::2]),
    "offset": (normal(65)[1:], normal(64)),
    "read-only": (np.frombuffer(normal(32).tobytes(), np.float32), normal(32)),
    "empty": (normal(0, 8), normal(8)),
    "float64": (normal(8, dtype=np.float64), normal(8, dtype=np.float64)),
    "mixed": (normal(8), normal(8, dtype=np.float16)),
    "short": (normal(8), normal(7)),
    "list": ([1.0], normal(1)),
}.items():
    print(f"{name}: {verdict(*arrays)}")
