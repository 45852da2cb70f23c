"""The model of a repository: its operators, its builds and their kernel configs.

This module is the door to what every command needs. Modules that only some commands
need are doors of their own, so that they load late: `builds`, `operator_cmake`,
`tiling`, `ownership`, `uncounted` and `kernel_configs`, among others.
"""

from opscan.repo.layout import (
    AI_CPU_DIR,
    DEFINITION_SUFFIX,
    EXPERIMENTAL,
    HOST_DIR,
    KERNEL_DIR,
    NOT_HOST_CODE,
    Layout,
    OperatorDir,
    is_experimental,
)
from opscan.repo.operator import Operator, file_stem, problems_of, snake_case
from opscan.repo.repository import Repository, open_tree
from opscan.repo.soc_table import ARCH_VARIABLES, arch_variables_file, understands_archs

__all__ = [
    "AI_CPU_DIR",
    "ARCH_VARIABLES",
    "DEFINITION_SUFFIX",
    "EXPERIMENTAL",
    "HOST_DIR",
    "KERNEL_DIR",
    "NOT_HOST_CODE",
    "Layout",
    "Operator",
    "OperatorDir",
    "Repository",
    "arch_variables_file",
    "file_stem",
    "is_experimental",
    "open_tree",
    "problems_of",
    "snake_case",
    "understands_archs",
]
