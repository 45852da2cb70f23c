import csv
import re

from tests.support.terminal import run_on_terminal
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
    assert "math/[bold]x" in shown
    assert "\x1b" not in demo.output("list")


def test_scan_of_a_missing_path_is_an_error(demo):
    assert "does not exist" in demo.error("scan", "math/nothing.cpp")


def test_every_command_has_help_with_an_example(tree):
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", tree.output("--help"), re.MULTILINE)
    assert "supports" in commands
    for name in commands:
        assert re.search(rf"Examples?:\n +.*opscan {name}", tree.output(name, "--help"))
