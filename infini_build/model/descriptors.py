"""The kernel parameters that one tensor descriptor becomes."""

# Each entry is a part of the descriptor, and the size in bytes of each of its parameters.
_SIZES = (("shape", 4), ("strides", 8))
# For a card whose driver encodes a tensor map.
MAPPED = (("map", 128), *_SIZES)
PLAIN = (("base", 8), ("shape", 8), ("strides", 8), ("flags", 1), *_SIZES)


def counts(rank: int, flags: int) -> dict[str, int]:
    """Return the number of parameters of each part. The flags are NaN padding, then TF32."""
    return {"map": 1, "base": 1, "shape": rank, "strides": rank, "flags": flags}
