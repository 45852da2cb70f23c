import pytest

from tests.support.tree import DEMO


@pytest.fixture
def moved(tree):
    """A tree whose CMake has a table of archs."""
    tree.write("cmake/soc_arch_variables.cmake", (DEMO / "cmake/soc_arch_variables.cmake").read_bytes())
    return tree
