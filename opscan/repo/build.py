"""The old name of operator_cmake.py. It goes when its last caller has moved."""

from opscan.cmake import CMAKE_FILE
from opscan.repo.operator_cmake import BY_ARCH, BY_SOC, TILING_DIR, ModuleCall, cmake_files, dependency_means
from opscan.repo.operator_cmake import OperatorCMake as Build
from opscan.repo.operator_cmake import read_operator_cmake as read_build

__all__ = [
    "BY_ARCH",
    "BY_SOC",
    "CMAKE_FILE",
    "TILING_DIR",
    "Build",
    "ModuleCall",
    "cmake_files",
    "dependency_means",
    "read_build",
]
