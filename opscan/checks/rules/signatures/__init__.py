"""The rules about what operators accept, and about the files that repeat it."""

from opscan.checks.rules.signatures import (
    binary_config_attributes,
    binary_config_parameters,
    ignored_description,
    misaligned_types,
    missing_binary,
    proto_attributes,
    readme_omits_type,
    unreachable_binary,
)

FOR_OPERATORS = {
    misaligned_types.RULE: misaligned_types.check,
    ignored_description.RULE: ignored_description.check,
    binary_config_attributes.RULE: binary_config_attributes.check,
    binary_config_parameters.RULE: binary_config_parameters.check,
    missing_binary.RULE: missing_binary.check,
    unreachable_binary.RULE: unreachable_binary.check,
    proto_attributes.RULE: proto_attributes.check,
    readme_omits_type.RULE: readme_omits_type.check,
}
