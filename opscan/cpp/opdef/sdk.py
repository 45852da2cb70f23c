"""All that the scanner knows about the CANN SDK, whose headers it never reads."""

import re

DEFINITION_BASE = "OpDef"
CORE_CLASS = "OpAICoreDef"
CONFIG_CLASS = "OpAICoreConfig"
PARAMETER_CLASS = "OpParamDef"
ATTRIBUTE_CLASS = "OpAttrDef"
ARCH_HELPER = "ArchConfigHelper"
ARCH_TYPE = "NpuArch"
CORE_ACCESSOR = "AICore"
OPERATOR_NAMESPACE = "ops"
GRAPH_NAMESPACE = "ge"  # It holds the data types and formats.

OP_ADD = "OP_ADD"
BY_NAME = "AddConfig"
BY_ARCH = "AddConfigByArch"
AT_FILE_SCOPE = "REGISTER_OP_AICORE_CONFIG"
PROTOTYPE_MACRO = "REG_OP"  # It declares an operator to the graph engine, and registers no SoC.
ARCH_HELPER_HEADER = "op_common/op_host/util/op_arch_helper.h"

FILE_SCOPE_MACROS = frozenset({OP_ADD, AT_FILE_SCOPE})
REGISTERING_WORDS = FILE_SCOPE_MACROS | {BY_NAME, BY_ARCH}
# A repository may hold stand-ins for these, for its tests. They mean what the SDK's own do.
CLASSES = frozenset({DEFINITION_BASE, CORE_CLASS, CONFIG_CLASS, ARCH_HELPER})

ARCH_CONSTANT = re.compile(r"DAV_\d\w*")
ENUMERATOR = re.compile(r"REQUIRED|OPTIONAL|DYNAMIC|VIRTUAL|IGNORE|DT_\w+|FORMAT_\w+")
# An argument that looks like a SoC or an arch.
SOC_OR_ARCH = re.compile(
    r"""
    (?: ^ | [(,] ) \s* "?
    (?: \w+:: )*
    (?: ascend_?\d | kirin | mc\d | DAV_\d | (?:310|910|950)(?!\d) ) \w*
    "? \s* [,)]
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The name of a macro that only logs or checks.
DIAGNOSTIC_MACRO = re.compile(r"LOG[DIWE]?(?![A-Z])|PRINT|ASSERT|CHECK|UNUSED")
# The only ways to an input, output or attribute.
PART_ACCESSORS = frozenset({"Input", "Output", "Attr"})
# Methods that return the definition, and change neither its SoCs nor its signature.
SETTING_METHODS = frozenset(
    {"SetInferShape", "SetInferShapeRange", "SetInferDataType"}
    | {"Comment", "FormatMatchMode", "EnableFallBack"}
)
# Methods that describe inputs, outputs, attributes and configs, and cannot register.
DESCRIBING_METHOD = re.compile(r"Input|Output|Attr|ExtendCfgInfo|\w+Flag")
