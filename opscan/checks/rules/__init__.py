"""The built-in rules, one module each.

A module has its `RULE`, and a function that asks the repository and yields the findings.
To add a rule, write such a module and enter it in one of the two tables here.
"""

from collections.abc import Iterable

from opscan.checks import baseline, suppressions
from opscan.checks.finding import ERROR, Rule
from opscan.checks.rules import (
    aclnn_page_denies_support,
    binary_config_name,
    binary_config_type,
    build_lacks_arch_support,
    compile_options_type,
    conflicting_kernel_options,
    definition_name,
    differs_from_sibling,
    duplicate_registration,
    listed_but_not_registered,
    malformed_file,
    malformed_list,
    no_soc,
    no_tiling_source,
    not_built,
    readme_denies_support,
    readme_lacks_product,
    registered_but_not_listed,
    shadowed_tiling_entry,
    shadows_operator,
    signatures,
    simplified_key_section,
    tiling_length_mismatch,
    uncounted_definition,
    undefined_condition,
    unknown_arch,
    unknown_dependency,
    unknown_listed_operator,
    unknown_soc,
    unpaired_tiling_dir,
    unreachable_kernel_options,
    unread_tiling_key,
    unresolved_registration,
    unresolved_tiling,
    unused_binary_config,
)
from opscan.checks.rules.signatures import unresolved_signature

# Each is called with the repository and one operator directory, perhaps in a worker process.
FOR_OPERATORS = {
    unknown_soc.RULE: unknown_soc.check,
    unknown_arch.RULE: unknown_arch.check,
    unresolved_registration.RULE: unresolved_registration.check,
    duplicate_registration.RULE: duplicate_registration.check,
    no_tiling_source.RULE: no_tiling_source.check,
    tiling_length_mismatch.RULE: tiling_length_mismatch.check,
    shadowed_tiling_entry.RULE: shadowed_tiling_entry.check,
    definition_name.RULE: definition_name.check,
    binary_config_name.RULE: binary_config_name.check,
    binary_config_type.RULE: binary_config_type.check,
    malformed_file.RULE: malformed_file.check,
    unused_binary_config.RULE: unused_binary_config.check,
    unpaired_tiling_dir.RULE: unpaired_tiling_dir.check,
    unread_tiling_key.RULE: unread_tiling_key.check,
    unresolved_tiling.RULE: unresolved_tiling.check,
    readme_denies_support.RULE: readme_denies_support.check,
    readme_lacks_product.RULE: readme_lacks_product.check,
    aclnn_page_denies_support.RULE: aclnn_page_denies_support.check,
    simplified_key_section.RULE: simplified_key_section.check,
    unknown_dependency.RULE: unknown_dependency.check,
    compile_options_type.RULE: compile_options_type.check,
    undefined_condition.RULE: undefined_condition.check,
    no_soc.RULE: no_soc.check,
    not_built.RULE: not_built.check,
    differs_from_sibling.RULE: differs_from_sibling.check,
    uncounted_definition.RULE: uncounted_definition.check,
    **signatures.FOR_OPERATORS,
    unresolved_signature.RULE: unresolved_signature.check,
}
# Each is called once, with the repository and the scope, for the files that serve many operators.
FOR_SHARED_FILES = {
    malformed_file.RULE: malformed_file.check_shared,
    unknown_soc.RULE: unknown_soc.check_shared,
    uncounted_definition.RULE: uncounted_definition.check_shared,
    conflicting_kernel_options.RULE: conflicting_kernel_options.check,
    unreachable_kernel_options.RULE: unreachable_kernel_options.check,
    malformed_list.RULE: malformed_list.check,
    unknown_listed_operator.RULE: unknown_listed_operator.check,
    listed_but_not_registered.RULE: listed_but_not_registered.check,
    registered_but_not_listed.RULE: registered_but_not_listed.check,
    shadows_operator.RULE: shadows_operator.check,
    build_lacks_arch_support.RULE: build_lacks_arch_support.check,
}

_ALL = [*dict.fromkeys([*FOR_OPERATORS, *FOR_SHARED_FILES]), suppressions.RULE, baseline.RULE]
BUILT_IN: list[Rule] = sorted(_ALL, key=lambda rule: rule.severity != ERROR)


def _names(rules: Iterable[Rule]) -> frozenset[str]:
    return frozenset(rule.name for rule in rules)


# These seldom need a run of the build, so another core can apply them during that run.
APART_FROM_BUILD = frozenset(
    {
        *signatures.FOR_OPERATORS,
        unresolved_signature.RULE,
        readme_denies_support.RULE,
        readme_lacks_product.RULE,
        aclnn_page_denies_support.RULE,
        binary_config_type.RULE,
        uncounted_definition.RULE,
    }
)
ABOUT_LISTS = _names(
    [unknown_listed_operator.RULE, listed_but_not_registered.RULE, registered_but_not_listed.RULE]
)

# A finding of one of these rules says that the rules named with it could not see everything.
OBSTACLES = {
    unresolved_registration.RULE.name: _names(BUILT_IN),
    unresolved_tiling.RULE.name: _names(BUILT_IN),
    malformed_file.RULE.name: _names(BUILT_IN),
    malformed_list.RULE.name: ABOUT_LISTS,
    unresolved_signature.RULE.name: _names(signatures.FOR_OPERATORS),
}

# No pack may have a rule of these names. Never add a name here, because that would make an existing
# pack invalid.
RESERVED_NAMES = frozenset(
    {
        "binary-config-name",
        "binary-config-type",
        "conflicting-kernel-options",
        "definition-name",
        "duplicate-registration",
        "malformed-file",
        "no-tiling-source",
        "readme-denies-support",
        "shadowed-tiling-entry",
        "tiling-length-mismatch",
        "unknown-arch",
        "unknown-soc",
        "unpaired-tiling-dir",
        "unreachable-kernel-options",
        "unresolved-registration",
        "unresolved-tiling",
        "unused-baseline-entry",
        "unused-binary-config",
        "unused-suppression",
    }
)
