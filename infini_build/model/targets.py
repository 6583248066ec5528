"""The targets that need a vendor's Triton, with the names that Triton and the card use."""

from typing import NamedTuple

UPSTREAM_BACKENDS = ("cpu", "cuda")


class Target(NamedTuple):
    name: str  # The name that the vendor's compiler uses.
    major: int  # What the vendor's own runtime reports.
    minor: int | None  # None: the whole family runs the same code.
    triton_arch: int
    warp_size: int
    aliases: tuple[str, ...] = ()


# The keys are Triton's back ends. DCUs are not listed, because a DCU reports its own target.
VENDOR_TARGETS = {
    "corex": (
        Target("ivcore11", 7, 1, 71, 64),
        Target("ivcore10", 7, 0, 70, 64),
        Target("ivcore20", 8, 0, 80, 64),
    ),
    # MetaX's Triton uses the capability that MetaX's CUDA compatibility layer reports.
    "maca": (
        Target("xcore1000", 10, None, 80, 64, ("xcore1002",)),
        Target("xcore1500", 15, None, 86, 64),
        Target("xcore1600", 16, None, 89, 64),
    ),
    "musa": (
        Target("mp_31", 3, 1, 31, 32, ("ph1",)),
        Target("mp_21", 2, 1, 21, 128),
        Target("mp_22", 2, 2, 22, 128, ("qy2",)),
    ),
}

# The Linux driver reports the Z100 as gfx916, but the Z100 runs gfx906 code.
HIP_ALIASES = {"gfx916": "gfx906"}


def named(backend: str, name: str) -> Target | None:
    targets = VENDOR_TARGETS.get(backend, ())
    return next((target for target in targets if name in {target.name, *target.aliases}), None)


def with_capability(backend: str, major: int, minor: int) -> Target | None:
    targets = VENDOR_TARGETS.get(backend, ())
    return next((t for t in targets if t.major == major and t.minor in {minor, None}), None)
