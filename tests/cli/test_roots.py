"""Several --root, and the states that `list` and `supports` tell apart."""

import pytest

from tests.support.terminal import lines_on_terminal
from tests.support.tree import add

BOTH = ("--root", "one", "--root", "two")
README = "| 产品 | 是否支持 |\n|---|---|\n| Atlas A2 | √ |\n"


@pytest.fixture
def roots(tree):
    tree.operator("one/math/foo", add("ascend950"))
    tree.operator("two/nn/bar", add("ascend950", "ascend910b"))
    return tree


def test_each_answer_names_its_root(roots):
    assert roots.lines("supports", "--soc", "950", *BOTH) == ["bar\ttwo", "foo\tone"]
    assert roots.lines("list", "foo", *BOTH) == ["foo\tmath/foo\tascend950\tone"]
    assert roots.lines("list", "--soc", "A2", "--format", "csv", *BOTH) == [
        "operator,path,root,ascend910b",
        "bar,nn/bar,two,yes",
    ]
    assert roots.lines("show", "aclnnBar", *BOTH)[0] == "Bar  two/nn/bar"
    assert [each["root"] for each in roots.json("show", *BOTH)["definitions"]] == ["one", "two"]
    explained = roots.json("explain", "--soc", "950", "--lenient", *BOTH)["operators"]
    assert [each["root"] for each in explained] == ["one", "two"]


def test_a_name_needs_only_one_root(roots):
    roots.operator("two/nn/foo", add("ascend910b"))
    done = roots.run("supports", "--soc", "A2", "foo", *BOTH)
    assert (done.returncode, done.stdout) == (0, "foo\ttwo\n")
    assert done.stderr == "one: foo registers only ascend950\n"
    assert roots.lines("list", "one/math/foo", *BOTH) == ["foo\tmath/foo\tascend950\tone"]
    assert "In two: Did you mean bar?" in roots.error("list", "barr", *BOTH)


def test_a_hint_that_fits_several_roots_is_given_once(roots):
    hint = "Type each name as its own argument, with no other words: aclnnFoo."
    assert roots.error("list", "aclnnFoo not found", *BOTH).endswith(f"in all 2 roots. In one, two: {hint}\n")


def test_a_problem_names_its_root(roots):
    roots.operator("two/nn/odd", "this->AICore().AddConfig(Unknown());")
    assert "two/nn/odd/op_host/odd_def.cpp:5: problem" in roots.error("list", *BOTH, status=3)
    assert roots.json("supports", "--soc", "950", "odd", *BOTH, status=3)["operators"][0]["supported"] is None


def test_a_root_that_is_given_twice_counts_once(roots):
    (roots.root / "link").symlink_to("one")
    twice = ("--root", "one", "--root", "./one/", "--root", "link")
    assert roots.lines("supports", "--soc", "950", *twice) == ["foo"]
    roots.output("socs", *twice)


def test_other_commands_refuse_a_second_root(roots):
    assert "check takes one --root" in roots.error("check", *BOTH)
    assert "scan takes one --root" in roots.error("--root", "one", "scan", "--root", "two")


@pytest.fixture
def states(tree):
    tree.write("CMakeLists.txt", "add_subdirectory(math/built)\nadd_subdirectory(math/promised)")
    for name, soc in (("built", "ascend910b"), ("dropped", "ascend910b"), ("promised", "ascend910_95")):
        tree.operator(f"math/{name}", add(soc), cmake=f"add_library({name} op_host/{name}_def.cpp)")
    tree.write("math/promised/README.md", README)
    return tree


def test_views_for_people_mark_each_state_and_csv_does_not(states):
    assert states.lines("list", "--soc", "A2", "--format", "markdown")[2:5] == [
        "| built | math/built | ✓ |",
        "| dropped | math/dropped | left out |",
        "| promised | math/promised | README |",
    ]
    shown = [line.split() for line in lines_on_terminal(states, "list", "--soc", "A2")]
    assert shown[2:5] == [["built", "●"], ["dropped", "✗"], ["promised", "d"]]
    assert states.lines("list", "dropped", "promised", "--soc", "A2", "--format", "csv")[1:] == [
        "dropped,math/dropped,yes",
        "promised,math/promised,no",
    ]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (("--soc", "A2", "promised"), "README has √ for ascend910b (math/promised/README.md:3)"),
        (("--soc", "950", "promised"), "old name ascend910_95 (math/promised/op_host/promised_def.cpp:5)"),
        (("--soc", "A2", "--built", "dropped"), "no add_subdirectory() of the build reaches it"),
    ],
)
def test_a_no_gives_its_real_reason(states, question, reason):
    assert reason in states.error("supports", *question, status=1)
    (entry,) = states.json("supports", *question, status=1)["operators"]
    assert entry["supported"] is False
    assert reason in entry["reason"]
