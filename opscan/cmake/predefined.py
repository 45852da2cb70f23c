"""The variables that CMake itself sets."""

from opscan.cmake.paths import BUILD_DIRECTORY, absolute
from opscan.tree.paths import parent

BUILD_PATTERNS = (f"{BUILD_DIRECTORY}/*",)
_PLATFORMS = frozenset({"UNIX", "LINUX", "APPLE", "WIN32"})


def path_in(name: str, directory: str, list_file: str, file: str, top: str) -> str | None:
    """The value of a variable that names a place in the sources. None for any other variable."""
    match name:
        case "CMAKE_CURRENT_SOURCE_DIR":
            return absolute(directory)
        case "CMAKE_CURRENT_LIST_DIR":
            return absolute(parent(list_file))
        case "CMAKE_CURRENT_LIST_FILE":
            return absolute(list_file)
        case "CMAKE_CURRENT_FUNCTION_LIST_DIR":
            return absolute(parent(file))
        case "CMAKE_SOURCE_DIR" | "PROJECT_SOURCE_DIR":
            return absolute(top)
    return None


def is_build_directory(name: str) -> bool:
    return name in ("CMAKE_BINARY_DIR", "CMAKE_CURRENT_BINARY_DIR", "PROJECT_BINARY_DIR")


def is_set_by_cmake(name: str) -> bool:
    """Such a variable is not empty just because no file sets it."""
    if name == "CMAKE_MODULE_PATH":
        return False
    return name.startswith("CMAKE_") or name in _PLATFORMS
