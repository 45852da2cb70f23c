import shutil

import pytest

from tests.support.tree import DEMO, Tree


@pytest.fixture
def tree(tmp_path):
    """An empty repository."""
    scratch = Tree(tmp_path / "repository")
    scratch.write("opscan.toml")
    return scratch


@pytest.fixture
def demo(tmp_path):
    """A copy of the sample repository."""
    return Tree(shutil.copytree(DEMO, tmp_path / "demo"))
