"""What the scanner knows about the headers of the CANN SDK, and the macros that they define."""

import re

from opscan.cpp.opdef import sdk
from opscan.cpp.preprocess.headers import Library
from opscan.cpp.text.literals import words

# Only the SDK has directories of these names.
_OWN_DIRS = words("""
    acl aclnn ascendc atvoss exe_graph hccl kernel_tiling op_common opdev
""")
# A project may also have a util/ or a platform/, so in these directories each header is named.
_HEADERS_BY_DIR = {
    "": "alog_pub infershape_broadcast_util infershape_elewise_util securec",
    "base": "err_msg",
    "graph": "ge_error_codes graph operator operator_reg tensor types",
    "graph/utils": "type_utils",
    "log": "error_code log",
    "platform": "platform_ascendc platform_info platform_info_def platform_infos_def soc_spec",
    "register": "op_config_registry op_def op_def_factory op_def_registry op_impl_registry "
    "register tilingdata_base op_ct_impl_registry tuning_bank_key_registry tuning_tiling_registry",
    "runtime": "infer_datatype_context infer_shape_context storage_shape tiling_context",
    "tiling": "tiling_api",
    "tiling/hccl": "hccl_tiling",
    "tiling/matrix": "matmul_tiling_base",
    "tiling/platform": "platform_ascendc",
    "toolchain": "slog",
    "util": "bfloat16 const_util fp16 math_util platform_util shape_util",
    "version": "asc_devkit_version",
}
_REGISTRY_HEADERS = frozenset(
    {
        "op_def.h",
        "op_def_registry.h",
        "op_def_factory.h",
        "op_config_registry.h",
        "op_arch_helper.h",
    }
)
_DECLARES_REGISTRY = rf"""
      \# \s* define \s+ (?: {"|".join(sorted(sdk.FILE_SCOPE_MACROS))} ) \b
    | \b (?: class | struct ) \s+ (?: \w+ \s+ )? (?: {"|".join(sorted(sdk.CLASSES))} ) \b
"""
# The name of a macro for tiling, shapes, graphs, logs, tests or bindings has one of these words.
_OTHER_MACRO_WORDS = words("""
    ASSERT BANK CHECK ERR ERROR EXPECT IMPL INFER INFERFUNC INFERSHAPE LOG LOGD LOGE LOGI LOGW
    OPTILING PROTO PYBIND11 RELATE SCHEMA TEST TILING TORCH TPL TUNING
""")
_OTHER_MACROS = frozenset({"REG_OP", "OP_END_FACTORY_REG", "OP_TYPE_REGISTER"})


def is_sdk_header(name: str) -> bool:
    """Whether the SDK is known to have a header of this name. It hides no registration."""
    if not name.endswith(".h"):
        return False
    directory, _, file_name = name.rpartition("/")
    return (
        name.partition("/")[0] in _OWN_DIRS
        or file_name[:-2] in _HEADERS_BY_DIR.get(directory, "").split()
    )


def is_registry_name(name: str) -> bool:
    """Whether a header is named like one that declares OpDef, OP_ADD or a registering call."""
    return name.rpartition("/")[2] in _REGISTRY_HEADERS


def declares_registry(content: bytes) -> bool:
    """Whether a header is a copy of one of those, or a stand-in for it, such as tests have."""
    return bool(re.search(_DECLARES_REGISTRY.encode(), content, re.VERBOSE))


def is_for_other_work(macro: str) -> bool:
    """Whether the name of a macro shows that it has nothing to do with definitions."""
    return macro in _OTHER_MACROS or not _OTHER_MACRO_WORDS.isdisjoint(macro.split("_"))


SDK = Library(sdk.FILE_SCOPE_MACROS, is_sdk_header, is_registry_name, declares_registry)
