"""On a large tree, the program shares its work among forks. A run in the tests' own process does not."""

import pytest

from tests.support.tree import Tree, add

INPUT = 'Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});\n'
OPERATORS = [f"math/op{number:03}" for number in range(100)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Every operator has changed since the commit, has a finding, and can be migrated."""
    tree = Tree(tmp_path_factory.mktemp("large"))
    tree.write("opscan.toml")
    for path in OPERATORS:
        tree.operator(path, INPUT + add("ascend310p"))
    tree.commit()
    for path in OPERATORS:
        tree.operator(path, INPUT + add("ascend310p", "ascend95"))
    return tree


@pytest.mark.parametrize(
    "command", ["list", "list --rev HEAD", "show", "check", "diff HEAD", "affected --base HEAD --why", "migrate"]
)
def test_forks_give_the_answer_of_one_process(large, command):
    alone, forked = large.run(*command.split()), large.spawn(*command.split())
    assert all(path.removeprefix("math/") in alone.stdout for path in OPERATORS), alone.stderr
    assert (forked.returncode, forked.stdout, forked.stderr) == (alone.returncode, alone.stdout, alone.stderr)


def test_the_rules_for_one_operator_are_shared_between_two_processes(tree):
    misaligned = 'Output("y").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_ND, ge::FORMAT_ND});\n'
    tree.operator("math/op", INPUT + misaligned + add("ascend310p", "ascend95"))
    alone, forked = tree.run("check", "math/op"), tree.spawn("check", "math/op")
    assert "[unknown-soc]" in alone.stdout
    assert "[misaligned-types]" in alone.stdout
    assert (forked.returncode, forked.stdout, forked.stderr) == (alone.returncode, alone.stdout, alone.stderr)
