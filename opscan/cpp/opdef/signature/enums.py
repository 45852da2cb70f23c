"""The SDK's enumerators, and the names that it writes for them."""

from opscan.cpp.text.literals import words


class Enumerator(int):
    """A value of one of the SDK's enums. It computes and compares as its number does."""

    enum: str

    def __new__(cls, number: int, enum: str) -> "Enumerator":
        enumerator = super().__new__(cls, number)
        enumerator.enum = enum
        return enumerator


DATA_TYPE = "DataType"
FORMAT = "Format"
OPTION = "Option"
FOLLOW_TYPE = "FollowType"
DEPEND_SCOPE = "DependScope"

# The enumerators of each enum, in the order of their numbers. A dash is a number without a name.
_DATA_TYPES = """
    FLOAT FLOAT16 INT8 INT32 UINT8 - INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING
    DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE
    STRING_REF DUAL VARIANT BF16 UNDEFINED INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8 FLOAT8_E5M2
    FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2 HIFLOAT4 MAX
"""
_FORMATS = """
    NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0
    FRACTAL_DECONV_TRANSPOSE FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN
    FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0 BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS
    HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS
    C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0 FRACTAL_Z_3D CN NC DHWNC
    FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS FRACTAL_ZN_RNN
    NYUV NYUV_A NCL FRACTAL_Z_WINO C1HWC0 FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32 FRACTAL_NZ_C0_2
    FRACTAL_NZ_C0_4 FRACTAL_NZ_C0_8 END
"""


def _numbered(enum: str, names: str, prefix: str = "") -> dict[str, Enumerator]:
    numbered = enumerate(names.split())
    return {prefix + name: Enumerator(number, enum) for number, name in numbered if name != "-"}


ENUMS = {
    DATA_TYPE: _numbered(DATA_TYPE, _DATA_TYPES, "DT_"),
    FORMAT: _numbered(FORMAT, _FORMATS, "FORMAT_") | {"FORMAT_MAX": Enumerator(255, FORMAT)},
    OPTION: _numbered(OPTION, "IGNORE OPTIONAL REQUIRED DYNAMIC VIRTUAL"),
    FOLLOW_TYPE: _numbered(FOLLOW_TYPE, "ALL DTYPE FORMAT SHAPE INVALID_TYPE"),
    DEPEND_SCOPE: _numbered(DEPEND_SCOPE, "ALL TILING INVALID_SCOPE"),
}
# These may be written without the name of their enum.
UNSCOPED = ENUMS[DATA_TYPE] | ENUMS[FORMAT] | ENUMS[OPTION]

_IRREGULAR_NAMES = {
    "DT_FLOAT": "float32",
    "DT_BF16": "bfloat16",
    "FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS": "DECONV_SP_STRIDE8_TRANS",
}
_NAMELESS = words("""
    DT_HIFLOAT4 DT_MAX DT_UINT2 DT_UNDEFINED DT_VARIANT FORMAT_ALL FORMAT_END FORMAT_FRACTAL_ZZ
    FORMAT_MAX FORMAT_NULL FORMAT_RESERVED
""")
# What the SDK writes for a type or a format that its table lacks. The spelling is its own.
_NAMELESS_TYPE = "unknow"
_NAMELESS_FORMAT = "UNKNOWN"

_TYPE_NAMES = {
    int(number): _IRREGULAR_NAMES.get(name, name.removeprefix("DT_").lower())
    for name, number in ENUMS[DATA_TYPE].items()
    if name not in _NAMELESS
}
_FORMAT_NAMES = {
    int(number): _IRREGULAR_NAMES.get(name, name.removeprefix("FORMAT_").removeprefix("HASHTABLE_"))
    for name, number in ENUMS[FORMAT].items()
    if name not in _NAMELESS
}


def type_name(number: int) -> str:
    return _TYPE_NAMES.get(number, _NAMELESS_TYPE)


def format_name(number: int) -> str:
    return _FORMAT_NAMES.get(number, _NAMELESS_FORMAT)


def enumerator_name(enumerator: Enumerator) -> str | None:
    """The name in C++, or None for a number that the enum does not have."""
    for name, number in ENUMS[enumerator.enum].items():
        if number == enumerator:
            return name
    return None
