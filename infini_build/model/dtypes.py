"""The data types. C++'s enumerations and tables are generated from this one list."""

from typing import NamedTuple


class TypeFacts(NamedTuple):
    triton: str  # Its name in triton.language.
    cpp: str  # Its name in infini::jit::DType.
    size: int
    mlir: str | None  # Its name in Triton's IR, where integers have no sign.
    torch: str | None
    dlpack: int | None  # Its DLDataTypeCode.


# The keys are the names that signatures use. The order sets the public numbers of the types, so add
# new types only at the end.
TYPES = {
    "i8": TypeFacts("int8", "kInt8", 1, "i8", "int8", 0),
    "i16": TypeFacts("int16", "kInt16", 2, "i16", "int16", 0),
    "i32": TypeFacts("int32", "kInt32", 4, "i32", "int32", 0),
    "i64": TypeFacts("int64", "kInt64", 8, "i64", "int64", 0),
    "u8": TypeFacts("uint8", "kUInt8", 1, None, "uint8", 1),
    "u16": TypeFacts("uint16", "kUInt16", 2, None, "uint16", 1),
    "u32": TypeFacts("uint32", "kUInt32", 4, None, "uint32", 1),
    "u64": TypeFacts("uint64", "kUInt64", 8, None, "uint64", 1),
    "fp16": TypeFacts("float16", "kFloat16", 2, "f16", "float16", 2),
    "bf16": TypeFacts("bfloat16", "kBFloat16", 2, "bf16", "bfloat16", 4),
    "fp32": TypeFacts("float32", "kFloat32", 4, "f32", "float32", 2),
    "fp64": TypeFacts("float64", "kFloat64", 8, "f64", "float64", 2),
    "i1": TypeFacts("int1", "kBool", 1, "i1", "bool", 6),
    "fp8e4nv": TypeFacts("float8e4nv", "kFloat8E4M3", 1, "f8E4M3FN", "float8_e4m3fn", 10),
    "fp8e5": TypeFacts("float8e5", "kFloat8E5M2", 1, "f8E5M2", "float8_e5m2", 12),
    "fp8e4b8": TypeFacts("float8e4b8", "kFloat8E4M3Fnuz", 1, "f8E4M3FNUZ", "float8_e4m3fnuz", 11),
    "fp8e5b16": TypeFacts("float8e5b16", "kFloat8E5M2Fnuz", 1, "f8E5M2FNUZ", "float8_e5m2fnuz", 13),
    "fp8e4b15": TypeFacts("float8e4b15", "kFloat8E4B15", 1, None, None, None),
}
# infini::rt::DataType has the types that come before bool, with the same numbers.
INFINIRT_TYPES = list(TYPES)[: list(TYPES).index("i1")]

_ALIASES = {"u1": "i1", "bool": "i1"} | {facts.triton: name for name, facts in TYPES.items()}


def type_name(text: str) -> str | None:
    """Return the key in TYPES for any name of a type, such as fp16, float16 or tl.float16."""
    name = text.removeprefix("tl.").removeprefix("triton.language.")
    return name if name in TYPES else _ALIASES.get(name)


def torch_type_name(text: str) -> str | None:
    """Return the key in TYPES for a name such as torch.float16 or torch.fp16."""
    name = text.removeprefix("torch.")
    return next((key for key, facts in TYPES.items() if name in {key, facts.torch}), None)


def is_float(name: str) -> bool:
    return name.startswith(("fp", "bf"))
