"""`--allow`, `--allow-from-commits` and `--released`."""

import pytest

from tests.compare.test_changes import A2, A5, FLOATS, X, Y, attribute, marked, tensor
from tests.support.tree import add

PATHS = ["experimental/math/op", "index/index", "index/put", "math/op"]


@pytest.fixture
def losing(tree):
    for path in PATHS:
        tree.operator(path, X + A2 + A5)
    tree.commit()
    for path in PATHS:
        tree.operator(path, X + A5)
    return tree


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("experimental", ["experimental/math/op"]),
        ("math", ["math/op"]),
        ("math/op", ["math/op"]),
        ("op", ["experimental/math/op", "math/op"]),
        ("index", ["index/index"]),
        ("index/", ["index/index", "index/put"]),
        ("", []),
    ],
)
def test_allow_takes_a_name_or_a_path(losing, name, allowed):
    found = losing.json("diff", "HEAD", "--allow", name)["changes"]
    assert [change["operator"] for change in found if change["allowed"]] == allowed


def test_a_directory_that_is_gone_can_be_allowed(losing):
    losing.commit()
    losing.git("rm", "-rq", "experimental")
    losing.output("diff", "HEAD", "--check", "--allow", "experimental")


def test_a_trailer_of_a_compared_commit(losing):
    losing.git("commit", "-qam", "Drop A2\n\nOpscan-Allow: put\nis only prose here.\n\nOpscan-Allow: op, nope")
    commit = (losing.root / ".git/refs/heads/master").read_text().strip()
    losing.git("commit", "-q", "--allow-empty", "-m", "Accept it\n\nopscan-allow: index")
    found = losing.json("diff", "HEAD~2", "--allow-from-commits")["changes"]
    assert [change["allowed"] for change in found] == [True, True, False, True]
    assert found[0]["allowed_by"] == commit
    for form in ("text", "markdown", "github"):
        done = losing.run("diff", "HEAD~2", "--allow-from-commits", "--format", form)
        assert commit[:10] in done.stdout
        assert f"warning: Opscan-Allow in {commit[:10]}: unknown operator 'nope'" in done.stderr
    assert not any(change["allowed"] for change in losing.json("diff", "HEAD~2")["changes"])
    losing.git("rm", "-rq", "math")
    losing.output("diff", "HEAD", "--check", "--allow-from-commits", status=1)


WIDE = tensor("x", types=FLOATS + ", ge::DT_BF16")
NARROW = tensor("x", types="ge::DT_FLOAT")
Z = 'Input("z").ParamType(OPTIONAL).DataTypeList({{{}}});'
# The body in the release, on the old side and on the new side, and whether it is breaking.
HISTORIES = {
    "a new operator goes": (None, X + A5, None, False),
    "a released operator goes": (X + A5, WIDE + A5, None, True),
    "a new SoC goes": (X + A5, X + A5 + A2, X + A5, False),
    "a released SoC goes too": (X + A5, X + A5 + A2, X + add("ascend310p"), True),
    "a SoC that had its old name goes": (X + A2 + add("ascend910_95"), X + A2 + A5, X + A2, True),
    "a new type goes": (X + A5, WIDE + A5, X + A5, False),
    "a released type goes": (X + A5, WIDE + A5, NARROW + A5, True),
    "a new type goes, after a released one": (
        X + A5,
        tensor("x", types="ge::DT_FLOAT, ge::DT_BF16") + A5,
        NARROW + A5,
        False,
    ),
    "a type goes on a new SoC": (X + A2, X + A5, NARROW + A5, False),
    "a new input loses a type": (X + A5, X + Z.format(FLOATS) + A5, X + Z.format("ge::DT_FLOAT") + A5, False),
    "a new input goes": (X + A5, X + Y + A5, X + A5, False),
    "a new input becomes required": (X + A5, X + tensor("y", "OPTIONAL") + A5, X + Y + A5, True),
    "a new attribute is renamed": (X + A5, X + attribute("a") + A5, X + attribute("b") + A5, False),
    "a released attribute is renamed": (
        X + attribute("a") + A5,
        WIDE + attribute("a") + A5,
        X + attribute("b") + A5,
        True,
    ),
    "a default goes back": (attribute("a") + A5, attribute("a", "Int(2)") + A5, attribute("a") + A5, False),
    "a mark is taken back": (marked(""), marked(".Scalar()"), marked(""), False),
    "the release is undecided": (X + A5 + 'AICore().AddConfig(getenv("S"));', X + A5 + A2, X + A5, True),
}


@pytest.mark.parametrize("title", HISTORIES)
def test_only_what_a_release_had_can_break(tree, title):
    *bodies, breaking = HISTORIES[title]
    tree.operator("math/other", A5)
    tree.commit()
    for body in bodies:
        if body is None:
            tree.git("rm", "-rq", "--ignore-unmatch", "math/op")
        else:
            tree.operator("math/op", body)
        tree.commit()
    tree.output("diff", "HEAD~1", "HEAD", "--check", status=1)
    found = tree.json("diff", "HEAD~1", "HEAD", "--check", "--released", "HEAD~2", status=int(breaking))["changes"]
    assert breaking or any(change["unreleased"] for change in found)


def test_a_release_that_the_clone_lacks(losing):
    assert "git fetch origin tag v1.0" in losing.error("diff", "HEAD", "--released", "v1.0")


@pytest.mark.parametrize("is_copy", [False, True])
def test_an_operator_that_the_release_had_in_the_other_tree(tree, is_copy):
    tree.operator("math/other", A5)
    tree.operator("experimental/math/op", X + A5)
    tree.commit()
    tree.operator("math/op", X + A5)
    if not is_copy:
        tree.git("rm", "-rq", "experimental")
    tree.commit()
    tree.git("rm", "-rq", "math/op")
    tree.output("diff", "HEAD", "--check", "--released", "HEAD~1", status=0 if is_copy else 1)


def test_a_released_operator_that_stayed_in_its_tree_is_not_its_experimental_namesake(tree):
    tree.operator("math/other", A5)
    tree.write("math/op/op_host/op_api/aclnn_op.cpp")
    tree.write("math/op/CMakeLists.txt")
    tree.commit()
    tree.git("tag", "v1")
    tree.operator("math/op", A5)
    tree.operator("experimental/math/op", A2)
    tree.commit()
    tree.git("rm", "-rq", "experimental")
    assert "did not have what this takes away" in tree.output("diff", "HEAD", "--check", "--released", "v1")
