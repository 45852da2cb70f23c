import json
import shutil

import pytest

from tests.support.tree import PROJECT, Tree, add


@pytest.fixture
def sample(tmp_path):
    """Gives a copy of one of the sample repositories."""
    return lambda name: Tree(shutil.copytree(PROJECT / "fixtures" / name, tmp_path / name))


@pytest.fixture
def costly(tree):
    """Five operators, of which b has the most kernel binaries and e has no config."""
    for name, binaries in {"a": 1, "b": 9, "c": 4, "d": 4, "e": None}.items():
        tree.operator(f"math/{name}", add("ascend950"))
        if binaries:
            config = json.dumps({"op_type": name.upper(), "op_list": [{}] * binaries})
            tree.write(f"math/{name}/op_host/config/ascend950/{name}_binary.json", config)
    return tree
