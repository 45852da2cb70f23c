import shutil

import pytest

from tests.support.tree import DEMO, Tree


@pytest.fixture
def checkout(tree, tmp_path):
    """A clone of depth 1, of a branch that changed one operator. Its base has moved on since."""
    shutil.copytree(DEMO, tree.root / "ops")
    tree.commit()
    tree.git("branch", "work")
    tree.write("ops/math/cumsum/op_kernel/later.h")
    tree.commit()
    tree.git("checkout", "-q", "work")
    tree.write("ops/math/outer/op_kernel/new.h")
    tree.commit()
    tree.commit()
    tree.git("clone", "-q", "--depth=1", tree.root.as_uri(), str(tmp_path / "checkout"))
    return Tree(tmp_path / "checkout")
