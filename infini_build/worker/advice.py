"""The advice for the user when the installed Triton cannot compile for the target."""

import os
from pathlib import Path

from ..model.job import Job
from .triton.installation import is_upstream

_OR_ANOTHER_PYTHON = "If another Python has that Triton, set INFINI_JIT_PYTHON to that Python."
_K100 = "gfx926"
_FOR_K100 = (
    "Hygon's Triton 3.6 and FlagTree 3.6 do not compile for the K100 (gfx926). Install an older "
    "build from Hygon, such as Hygon's Triton 3.0, or install FlagTree 0.4.0+hcu3.0."
)


def _for_clang(job: Job) -> str:
    """Hygon's Triton 3.5 and later run clang with special options.

    The clang in DTK's llvm or dcc directory does not have these options.
    """
    chosen = os.environ.get("TRITON_HIP_CLANG_PATH", "")
    in_dtk = job.toolkit_environment.get("TRITON_HIP_CLANG_PATH", "")
    needs = "Hygon's Triton 3.5 and later need the clang in DTK's aillvm (AICC)"
    if not chosen:
        root = os.environ.get("ROCM_PATH") or "DTK"
        return (
            f"{needs}, but {root} has no aillvm.\n"
            "  Install AICC there, or set TRITON_HIP_CLANG_PATH to AICC's clang. Hygon's Triton "
            "3.3 does not need aillvm."
        )
    if in_dtk and Path(chosen).resolve() == Path(in_dtk).resolve():
        return (
            f"Triton already uses aillvm's clang, {chosen}. Install the build of Hygon's Triton, "
            "or of FlagTree, that was made for this DTK.\n"
            f"  {_OR_ANOTHER_PYTHON}"
        )
    fix = (
        f"Unset that variable, so that Triton uses {in_dtk}."
        if in_dtk
        else "Set that variable to the path of aillvm's clang."
    )
    return f"{needs}, but TRITON_HIP_CLANG_PATH is set to {chosen}.\n  {fix}"


def for_unusable_triton(job: Job, target: str, cause: str) -> str:
    """`cause` is the compiler's error message."""
    if job.backend != "hip":
        return f"Install a Triton that supports this card.\n  {_OR_ANOTHER_PYTHON}"
    unknown = "Unknown arch" in cause
    if target == _K100 and (unknown or is_upstream()):
        fix = _FOR_K100
    elif is_upstream():
        fix = (
            "This is upstream Triton. The only DCU architecture that it compiles for is gfx906, "
            "and that needs Triton 3.9 or later.\n"
            "  For a DCU, install Hygon's build of Triton, or FlagTree with its hcu back end."
        )
    elif unknown:
        fix = (
            f"This build of Triton does not support {target}. Install a build of Hygon's Triton "
            "that supports it."
        )
    else:
        return _for_clang(job)
    return f"{fix}\n  {_OR_ANOTHER_PYTHON}"
