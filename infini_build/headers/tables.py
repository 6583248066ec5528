"""How each platform spells the interface."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Mapping:
    """One struct's worth of a vendor's API."""

    headers: tuple[str, ...]
    call_form: str  # Makes a callee of a name.
    name_form: str = "{}"  # Makes a type or a constant of CUDA's spelling.
    # Types, constants and whole calls that those forms get wrong.
    overrides: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Api:
    runtime: Mapping
    driver: Mapping
    half_header: str
    half: str
    bfloat16_header: str
    bfloat16: str
    bfloat162: str


_CUDA = Api(
    runtime=Mapping(
        headers=("cuda_runtime.h",),
        call_form="cuda{}",
        name_form="cuda{}",
        # The form that CUDA 11 has, and that later headers keep as an overload.
        overrides={"GraphInstantiate": "cudaGraphInstantiate(exec, graph, nullptr, nullptr, 0)"},
    ),
    driver=Mapping(headers=("cuda.h",), call_form="cu{}"),
    half_header="cuda_fp16.h",
    half="half",
    bfloat16_header="cuda_bf16.h",
    bfloat16="__nv_bfloat16",
    bfloat162="__nv_bfloat162",
)

# By device, then by the API that its toolkit offers. The first is the default.
APIS = {
    "nvidia": {
        "cuda": replace(
            _CUDA,
            driver=Mapping(
                headers=("cuda.h", "infini/rt/support/lazy_driver.h"),
                call_form="INFINI_RT_LAZY_DRIVER(cu{})",
            ),
        ),
    },
    "hygon": {"cuda": _CUDA},
}
