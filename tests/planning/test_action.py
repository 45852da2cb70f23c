"""Runs the shell steps of the matrix action as a runner would."""

import json
import re
import shutil

import pytest
import yaml

from tests.support.tree import BIN, DEMO, PROJECT, Tree

ACTION = yaml.safe_load((PROJECT / ".github/actions/matrix/action.yml").read_text())


def run_action(checkout, **inputs):
    context = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
    context |= {f"inputs.{name}": value for name, value in {"executable": f"{BIN}/opscan", **inputs}.items()}

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: context.get(expression[1], ""), text)

    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]  # or an input would be run as code
        output = checkout.write("../output")
        environment = {name: expand(value) for name, value in step["env"].items()} | {"GITHUB_OUTPUT": output}
        done = checkout.call("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=environment)
        if done.returncode:
            return {"error": done.stderr}
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            context[f"steps.{step['id']}.outputs.{name}"] = value
    return {name: expand(each["value"]) for name, each in ACTION["outputs"].items()}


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


@pytest.mark.parametrize("is_commit", [False, True])
def test_shallow_clone(tree, checkout, is_commit):
    outputs = run_action(checkout, root="ops", base=tree.git("rev-parse", "master").strip() if is_commit else "master")
    assert json.loads(outputs["matrix"]) == {"include": [{"soc": "ascend950", "shard": 1, "ops": "outer"}]}
    assert outputs["empty"] == "false"


def test_empty_matrix(checkout):
    checkout.write("list.txt", "README.md\n")
    assert run_action(checkout, root="ops", **{"file-list": "list.txt"}) == {
        "matrix": '{"include": []}',
        "empty": "true",
    }


def test_new_branch_covers_everything(checkout):
    outputs = run_action(checkout, root="ops", base="0" * 40, socs="950, 310p\n", shards="2")
    assert [each["soc"] for each in json.loads(outputs["matrix"])["include"]] == ["ascend310p"] * 2 + ["ascend950"] * 2


def test_missing_base_fails(checkout):
    assert "nowhere" in run_action(checkout, root="ops", base="nowhere")["error"]
