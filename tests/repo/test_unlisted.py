"""A directory that cannot be listed is a problem of the answers that it may change."""

import pytest

from opscan.errors import OpscanError
from opscan.lookup.names import find
from opscan.model import Repository
from opscan.tree import Unreadable
from opscan.tree.disk import DiskTree
from tests.support.tree import add


@pytest.fixture
def locked(tree, monkeypatch):
    """Permissions do not stop root, so the tree itself refuses."""
    tree.operator("math/a", add("ascend950"))
    tree.operator("nn/b", add("ascend950"))
    tree.write("math/a/op_host/arch35/notes.txt", "")
    tree.write("changes.txt", "math/a/op_host/a_def.cpp\n")
    directories = set()
    entries = DiskTree.entries

    def refusing(self, directory):
        if directory in directories:
            raise Unreadable("cannot be listed: Permission denied")
        return entries(self, directory)

    monkeypatch.setattr(DiskTree, "entries", refusing)
    return directories


@pytest.mark.parametrize(
    "command",
    [
        "supports --soc 950",
        "list",
        "show",
        "scan",
        "scan .",
        "info",
        "check",
        "migrate",
        "matrix",
        "matrix -f changes.txt",
        "affected -f changes.txt",
        "cmake --answers",
    ],
)
def test_an_answer_about_all_operators_names_it(tree, locked, command):
    locked.add("nn")
    result = tree.run(*command.split())
    assert result.returncode == 3
    assert "nn:1: problem: this directory cannot be listed" in result.stderr


def test_one_in_host_code_travels_with_its_operator(tree, locked):
    locked.add("math/a/op_host/arch35")
    (a, b), hidden = Repository(DiskTree(tree.root)).inventory.census()
    assert [problem.file for problem in a.problems] == ["math/a/op_host/arch35"]
    assert not b.problems and not hidden


def test_it_may_explain_an_unknown_name(tree, locked):
    locked.add("nn")
    with pytest.raises(OpscanError, match="it may be in nn, but this directory cannot be listed"):
        find(Repository(DiskTree(tree.root)), "b", experimental=False)
