"""The name that a build takes for an operator, as after --ops=."""

import os
from typing import TYPE_CHECKING

from opscan.definitions.inventory import Inventory
from opscan.definitions.operator import Operator
from opscan.layout.directories import DEFINITION_SUFFIX, OperatorDir, directory_name

if TYPE_CHECKING:
    from opscan.builds.catalog import Builds


def build_name(inventory: Inventory, builds: "Builds", operator: Operator) -> str:
    if group := builds.group_of(operator.directory):
        return os.path.basename(group)
    directory = directory_name(operator.directory)
    if directory == operator.name:
        return directory
    build = builds.of(operator.directory)
    if build.overrides.names == "type" or operator.directory == build.directory:
        return operator.name
    file_names = {os.path.basename(scan.file) for scan in operator.scans}
    if directory + DEFINITION_SUFFIX in file_names:
        return directory
    neighbours = inventory.operators_in(OperatorDir(operator.directory, is_tentative=False))
    # Snake case cannot restore every name.
    # For example, the type Nms3D is defined in nms3d/op_host/nms3d.cpp.
    if directory + ".cpp" in file_names and all(other.name != directory for other in neighbours):
        return directory
    # A build has no way to add a flat project that lacks CMake of its own.
    cmake_files = inventory.layout.cmake_files_of(operator.directory)
    can_be_added = len(neighbours) <= 1 or any(map(inventory.tree.is_file, cmake_files))
    if can_be_added and build.names.value == "directory":
        return directory
    return operator.name
