"""The environment variables that can change the code that Triton generates.

The build and the running program both use these lists. Each item is the start of a NAME=VALUE
entry. They are prefixes, and not Triton's own list, since forks add variables of their own.
"""

from collections.abc import Mapping

CHANGE_CODE = (
    "TRITON_", "AMDGCN_", "NVPTX_", "PTXAS_", "MLIR_", "LLVM_", "DISABLE_LLVM_", "DISABLE_MMA_",
    "DISABLE_PTXAS_", "DISABLE_FAST_", "OPTIMIZE_EPILOGUE=", "STORE_TMEM_", "ALLOW_LHS_TMEM_",
    "HCUGCN_", "PMD_PATH=",
)  # fmt: skip
# These match a prefix above, but only say where Triton keeps its files.
CHANGE_NO_CODE = ("TRITON_CACHE_", "TRITON_HOME=")

# With it, a compile writes its stages, so nothing is taken from a cache.
DUMP_VARIABLE = "INFINI_JIT_DUMP_DIR"

# Every worker starts with these. Paths reach it as UTF-8, whatever the locale. A set of strings
# has the same order in every process, so that a kernel that is made from one has one identity.
WORKER_VARIABLES = {"PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}


def compiler_variables(environment: Mapping[str, str]) -> list[str]:
    entries = (f"{name}={value}" for name, value in environment.items())
    return sorted(
        entry
        for entry in entries
        if entry.startswith(CHANGE_CODE) and not entry.startswith(CHANGE_NO_CODE)
    )
