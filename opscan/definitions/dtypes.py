"""The names of data types as people and binary configs write them, and the size of each type."""

from opscan.errors import unknown_name

# Every type that the SDK has a name for, by its size in bits. Strings have no size.
_TYPES_BY_BITS = {
    None: "string string_ref",
    1: "uint1",
    2: "int2",
    4: "int4 float4_e2m1 float4_e1m2",
    6: "float6_e3m2 float6_e2m3",
    8: """int8 uint8 bool qint8 quint8 dual_sub_int8 dual_sub_uint8
          hifloat8 float8_e5m2 float8_e4m3fn float8_e8m0""",
    16: "float16 bfloat16 int16 uint16 qint16 quint16",
    32: "float32 int32 uint32 qint32 complex32",
    40: "dual",
    64: "double int64 uint64 complex64 resource",
    128: "complex128",
}
BITS = {name: bits for bits, names in _TYPES_BY_BITS.items() for name in names.split()}

_OTHER_SPELLINGS = {
    "float32": "float fp32 f32",
    "float16": "half fp16 f16",
    "bfloat16": "bf16",
    "double": "float64 fp64 f64",
    "int8": "i8 s8",
    "int16": "i16 s16",
    "int32": "i32 s32",
    "int64": "i64 s64",
    "uint8": "u8",
    "uint16": "u16",
    "uint32": "u32",
    "uint64": "u64",
    "hifloat8": "hif8",
    "float8_e4m3fn": "float8_e4m3 fp8_e4m3fn fp8_e4m3",
    "float8_e5m2": "fp8_e5m2",
    "float8_e8m0": "fp8_e8m0",
    "float4_e2m1": "fp4_e2m1",
    "float4_e1m2": "fp4_e1m2",
}
_NAMES = {name: name for name in BITS} | {
    spelling: name for name, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split()
}
_PREFIXES = ("ge::", "dt_", "acl_", "torch.")


def find_dtype(written: str) -> str | None:
    """The SDK's name for a type such as `bf16`, `ge::DT_BF16` or `half`."""
    return _NAMES.get(_bare(written))


def parse_dtype(typed: str) -> str:
    """Like `find_dtype`, with an error that names the nearest types."""
    name = find_dtype(typed)
    if name is None:
        raise unknown_name(
            "type", _bare(typed), _NAMES, "Types are named like float16, bf16 or DT_INT8."
        )
    return name


def _bare(written: str) -> str:
    name = written.strip().lower()
    for prefix in _PREFIXES:
        name = name.removeprefix(prefix)
    return name.removesuffix("_t")
