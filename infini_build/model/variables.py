"""The environment variables that can change the code that Triton generates.

The build and the running program both use these lists. Each item is the start of a NAME=VALUE
entry. We use prefixes instead of Triton's own list, because forks add variables of their own.
"""

from collections.abc import Mapping

CHANGE_CODE = (
    "TRITON_", "AMDGCN_", "NVPTX_", "PTXAS_", "MLIR_", "LLVM_", "DISABLE_LLVM_", "DISABLE_MMA_",
    "DISABLE_PTXAS_", "DISABLE_FAST_", "OPTIMIZE_EPILOGUE=", "STORE_TMEM_", "ALLOW_LHS_TMEM_",
    "HCUGCN_", "PMD_PATH=", "MUSA_ENABLE_", "ENABLE_MUSA_", "MUSA_LIBDEVICE_PATH=", "FLAGTREE_",
)  # fmt: skip
# These match a prefix above, but only say where Triton keeps its files.
CHANGE_NO_CODE = ("TRITON_CACHE_", "TRITON_HOME=")

# If this variable is set, each compile writes its stages to files, so no cache is read.
DUMP_VARIABLE = "INFINI_JIT_DUMP_DIR"

# Every worker starts with these variables. The first makes Python read paths as UTF-8 in any
# locale. The second gives a set of strings the same order in every process, so that a kernel that
# depends on such a set always has the same identity.
WORKER_VARIABLES = {"PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}


def compiler_variables(environment: Mapping[str, str]) -> list[str]:
    entries = (f"{name}={value}" for name, value in environment.items())
    return sorted(
        entry
        for entry in entries
        if entry.startswith(CHANGE_CODE) and not entry.startswith(CHANGE_NO_CODE)
    )
