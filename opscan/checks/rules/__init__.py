"""The built-in rules, one module each.

A module has its `RULE`, and a function that asks the repository and yields the findings.
To add a rule, write such a module and enter it in one of the two tables here.
"""

from opscan.checks import baseline, suppressions
from opscan.checks.finding import ERROR, Rule
from opscan.checks.rules import (
    binary_config_name,
    binary_config_type,
    conflicting_kernel_options,
    definition_name,
    duplicate_registration,
    malformed_file,
    no_tiling_source,
    readme_denies_support,
    shadowed_tiling_entry,
    tiling_length_mismatch,
    unknown_arch,
    unknown_soc,
    unpaired_tiling_dir,
    unreachable_kernel_options,
    unresolved_registration,
    unresolved_tiling,
    unused_binary_config,
)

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
    unresolved_tiling.RULE: unresolved_tiling.check,
    readme_denies_support.RULE: readme_denies_support.check,
}
# Each is called once, with the repository and the scope, for the files that serve many operators.
FOR_SHARED_FILES = {
    malformed_file.RULE: malformed_file.check_shared,
    conflicting_kernel_options.RULE: conflicting_kernel_options.check,
    unreachable_kernel_options.RULE: unreachable_kernel_options.check,
}
# Their findings say that other rules could not see everything.
OBSTACLES = frozenset({unresolved_registration.RULE.name, unresolved_tiling.RULE.name, malformed_file.RULE.name})

_ALL = [*dict.fromkeys([*FOR_OPERATORS, *FOR_SHARED_FILES]), suppressions.RULE, baseline.RULE]
BUILT_IN: list[Rule] = sorted(_ALL, key=lambda rule: rule.severity != ERROR)
