import csv
import re

import pytest

from tests.support.terminal import lines_on_terminal, run_on_terminal
from tests.support.tree import add

ASCEND950 = ["concat", "gelu", "hard_swish", "is_finite", "lerp", "outer", "stack"]


def test_supports(demo):
    assert demo.lines("supports", "--soc", "ascend950") == ASCEND950
    assert demo.lines("supports", "--arch", "DAV_2002") == ["cumsum", "hard_swish"]
    assert "either --soc or --arch" in demo.error("supports")


def test_supports_given_operators(demo):
    assert demo.lines("supports", "--soc", "950", "outer", "math/lerp") == ["math/lerp", "outer"]
    assert demo.lines("supports", "--soc", "950", "outer", "cumsum", "square", status=1) == ["outer"]
    assert "Did you mean cumsum" in demo.error("supports", "--soc", "950", "cumsun")
    assert "add --experimental" in demo.error("supports", "--soc", "950", "acos")


def test_a_soc_that_only_a_definition_knows(tree):
    tree.operator("math/a", add("ascend970"))
    done = tree.run("supports", "--soc", "970")
    assert (done.returncode, done.stdout) == (0, "a\n")
    assert "ascend970 is registered, but is not in the SoC table" in done.stderr
    assert "unknown SoC" in tree.error("supports", "--soc", "980")


@pytest.mark.parametrize("written", ["ascend910_95", "Ascend950", "ascend950pr_9599"])
def test_an_empty_answer_names_the_spelling_that_does_not_count(tree, written):
    tree.operator("math/a", add(written))
    tree.operator("math/b", add(written, "ascend910b"))
    assert tree.error("supports", "--soc", "950", status=0).splitlines() == [
        "math/a/op_host/a_def.cpp:5: warning: the build compares names exactly, "
        f"so {written} does not register ascend950 in this operator (and in 1 more)",
    ]


def test_a_tree_without_definitions_is_no_empty_list(tree):
    tree.operator("math/a", add("ascend950"))
    assert "leave out --experimental" in tree.error("list", "--experimental")


def test_an_operator_in_a_category_named_common_is_not_passed_over(tree):
    tree.operator("math/a", add("ascend950"))
    tree.operator("common/b", add("ascend950"))
    warning = tree.error("supports", "--soc", "950", status=0)
    assert warning.startswith("common/b/op_host/b_def.cpp:1: warning: an operator in common/ is not counted")
    tree.write("opscan.toml", "[layout]\n" + re.search(r"operator-dirs = \S+", warning)[0])
    done = tree.run("supports", "--soc", "950")
    assert (done.stdout, done.stderr) == ("a\nb\n", "")


def test_options_that_would_be_dropped_are_warned_of(demo):
    assert "only 310p counts" in demo.error("supports", "--soc", "950", "--soc", "310p", status=0)
    assert "--root is empty" in demo.error("socs", "--root", "", status=0)


def test_problem_counts_only_for_questions_that_cover_it(demo):
    demo.operator("math/bad", 'AICore().AddConfig(getenv("S"));')
    done = demo.run("supports", "--soc", "950")
    assert (done.returncode, done.stdout.split()) == (3, ASCEND950)
    assert "math/bad/op_host/bad_def.cpp:5: problem: " in done.stderr
    assert "bad_def.cpp:5: warning: " in demo.error("supports", "--soc", "950", "--lenient", status=0)
    assert demo.error("supports", "--soc", "950", "outer", status=0) == ""
    assert demo.error("supports", "--soc", "950", "--experimental", status=0) == ""


def test_list_formats_keep_names_as_text(tree):
    tree.operator("math/=a|[b],c", add("ascend950"), type="A")
    tree.operator("math/z", add("ascend910b"))
    assert list(csv.reader(tree.lines("list", "--format", "csv"))) == [
        ["operator", "path", "ascend910b", "ascend950"],
        ["'=a|[b],c", "math/=a|[b],c", "no", "yes"],
        ["z", "math/z", "yes", "no"],
    ]
    assert tree.lines("list", "--format", "markdown")[2] == r"| =a\|\[b\],c | math/=a\|\[b\],c |  | ✓ |"
    assert tree.json("list")["operators"][0] == {"name": "=a|[b],c", "path": "math/=a|[b],c", "socs": ["ascend950"]}


def test_table_appears_on_a_terminal_only(demo):
    demo.operator("math/[bold]x", add("ascend950"), type="X")
    shown = run_on_terminal(demo, "list")
    assert "◆" in shown
    assert "[bold]x" in shown
    assert "\x1b" not in demo.output("list")


LONG_NAME = "grouped_matmul_swiglu_quant_with_finalize_routing_v2"
MANY_SOCS = ["ascend310b", "ascend310p", "ascend910", "ascend910b", "ascend910_93", "ascend950", "kirin9030", "mc62"]


@pytest.mark.parametrize("columns", [40, 80, 120])
def test_list_keeps_names_whole_and_marks_in_their_columns(tree, columns):
    tree.operator(f"matmul/{LONG_NAME}", add(*MANY_SOCS))
    tree.operator("matmul/only_one", add("ascend950"))
    lines = lines_on_terminal(tree, "list", columns=columns)
    assert max(map(len, lines)) <= columns
    words = [word for line in lines for word in line.split()]
    if columns >= 80:
        assert LONG_NAME in words
    else:
        first = next(word for word in words if word.startswith("grouped"))
        assert first.endswith("_")
        assert first + words[words.index(first) + 1] == LONG_NAME
    column = next(line for line in lines if "only_one" in line).index("●")
    title = next(line for line in lines if "950" in line)
    assert title[column] == "┐" or title[column - 1 : column + 2] == "950"


def test_csv_has_no_control_characters(tree):
    tree.operator("math/a", add(r"x\x1b[2J\n::warning::y"))
    assert tree.lines("list", "--format", "csv") == [r"operator,path,x\x1b[2J\n::warning::y", "a,math/a,yes"]


def test_scan_of_a_missing_path_is_an_error(demo):
    assert "does not exist" in demo.error("scan", "math/nothing.cpp")


def test_every_command_has_help_with_an_example(tree):
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", tree.output("--help"), re.MULTILINE)
    assert "supports" in commands
    for name in commands:
        assert re.search(rf"Examples?:\n +.*opscan {name}", tree.output(name, "--help"))
