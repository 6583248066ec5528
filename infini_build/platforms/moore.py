"""Moore Threads GPUs."""

from .common.api import Api, Half, Mapping
from .common.layout import ToolkitLayout
from .common.offered import LAUNCHER_DRIVER
from .common.platform import Platform, Target

_MUSA = Api(
    runtime=Mapping(
        headers=("musa_runtime.h", "infini/rt/moore/support_.h"),
        call_form="musa{}",
        name_form="musa{}",
        overrides={"GraphInstantiate": "support::moore::Instantiate(exec, graph, 0)"},
        lacks=("MallocAsync", "FreeAsync"),
        failure="musaErrorNotSupported",
    ),
    driver=Mapping(
        headers=("musa.h",),
        call_form="mu{}",
        overrides={
            name: usual.replace("CUDA", "MUSA").replace("CU", "MU")
            for name, usual in (LAUNCHER_DRIVER.types | LAUNCHER_DRIVER.constants).items()
        },
    ),
    halves=(
        Half("musa_fp16.h", "half", compiler="__MUSACC__"),
        Half("musa_bf16.h", "__mt_bfloat16", pair="__mt_bfloat162", compiler="__MUSACC__"),
    ),
)


class Moore(Platform):
    name = "moore"
    number = 5
    vendor = "Moore Threads"
    toolkit_name = "MUSA toolkit"
    card_name = "Moore Threads GPU"
    card_variables = ("MUSA_VISIBLE_DEVICES",)
    toolkit = ToolkitLayout(
        variables=("MUSA_ROOT", "MUSA_HOME", "MUSA_PATH"),
        places=("usr/local/musa", "usr/local/musa-*"),
        header="musa_runtime.h",
        libraries=("musart", "musa"),
        card_nodes="mtgpu*[0-9]",
        version_file="version.json",
    )
    apis = {"musa": _MUSA}

    targets = (
        Target("mp_31", 3, 1, 31, 32, ("ph1",)),
        Target("mp_32", 3, 2, 32, 32),
        Target("mp_21", 2, 1, 21, 128),
        Target("mp_22", 2, 2, 22, 128, ("qy2",)),
    )
    triton_backend = "musa"
    torch_device = "musa"
    listing_programs = ("mthreads-gmi",)


PLATFORM = Moore()
