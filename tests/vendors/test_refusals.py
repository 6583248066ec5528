"""What no source of a vendor settles is refused."""

import pytest

from infini_build.model.cache_file import Binary
from infini_build.model.variables import compiler_variables
from infini_build.platforms import PLATFORMS
from infini_build.platforms.common.platform import Compiled

ASCEND = PLATFORMS["ascend"]
METADATA = {"kernel_name": "k", "mix_mode": "aiv", "parallel_mode": "simd"}
PARAMETERS = ["memref<?xi8>"] * 2 + ["memref<?xf32> {tt.divisibility = 16 : i32}"] + ["i32"] * 6


def on_ascend(parameters=PARAMETERS, more="", **metadata):
    head = ", ".join(f"%arg{i}: {kind}" for i, kind in enumerate(parameters))
    options = {"compile_on_910_95": False}
    stages = {"ttadapter": f"{more}\nfunc.func @k({head}) attributes {{}} {{"}
    compiled = Compiled(Binary(b"", "k aiv"), stages, METADATA | options | metadata, options)
    return ASCEND.for_launch(compiled, [8], [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sync_block_lock_layout": 1}, "sync_block_lock_layout"),
        ({"program_grid_transforms": []}, "program_grid_transforms"),
        ({"parallel_mode": "simt"}, "SIMT"),
        ({"compile_on_910_95": True}, "910_95"),
        ({"more": "func.func private @triton_print_0(i8)"}, "prints"),
        ({"parameters": [*PARAMETERS, "i32"]}, "calling convention"),
        ({"lock_init_val": -1}, "locks"),
    ],
)
def test_an_ascend_kernel_of_unknown_form(change, cause):
    assert on_ascend().symbol == "k"
    with pytest.raises(ValueError, match=cause):
        on_ascend(**change)


def test_another_release_or_chip_of_ascend():
    assert not ASCEND.refusal_of("triton_ascend 3.2.0")
    assert "triton-ascend==3.2.0" in ASCEND.refusal_of("triton_ascend 3.6.0.post4")
    names = ("ascend910b2c", "Ascend910_9391", "Ascend910B", "Ascend310B4", "Ascend910_9589")
    assert list(map(ASCEND.read_architecture, names)) == ["Ascend910B2C", names[1], *[None] * 3]


def test_the_vendors_variables_that_change_code_are_in_the_cache_key():
    names = ["MUSA_ENABLE_SQMMA", "ENABLE_MUSA_MMA", "MUSA_ENABLE_LLC_OPT", "MUSA_LIBDEVICE_PATH"]
    names += ["FLAGTREE_BACKEND", "TRITON_ALL_BLOCKS_PARALLEL"]
    environment = dict.fromkeys([*names, "MUSA_HOME", "MUSA_VISIBLE_DEVICES"], "1")
    assert compiler_variables(environment) == sorted(f"{name}=1" for name in names)
