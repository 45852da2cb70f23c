import itertools
import re

import pytest

import opscan
from tests.signatures.definitions import NORM, listed, parameter
from tests.support.terminal import run_on_terminal
from tests.support.tree import add

NORM_TEXT = """\
Norm  nn/norm

  attribute  type   default
  epsilon    float  1e-06

  ascend310p (1 combination)
  x                   [gamma]  →  y
  ──────────────────  ───────     ───────
  float16 FRACTAL_NZ  float16     float16

  ascend910b, ascend950 (2 combinations)
  x         [gamma]  →  y
  ────────  ───────     ────────
  float16   float16     float16
  bfloat16  float32     bfloat16

  The format is ND unless given. [x] is optional.
"""
TEN_TYPES = "FLOAT FLOAT16 BF16 DOUBLE INT8 INT16 INT32 INT64 UINT8 BOOL"
UNKNOWN_TYPES = 'this->Input("x").DataType({ge::DT_FLOAT, FromElsewhere()});\n'


def without_colour(shown):
    return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown).replace("\r\n", "\n")


def test_socs_that_accept_the_same_share_a_table(tree):
    tree.operator("nn/norm", NORM)
    assert tree.output("show", "norm") == NORM_TEXT
    shown = run_on_terminal(tree, "show", "norm")
    assert "\x1b[1mNorm" in shown
    assert without_colour(shown).endswith(NORM_TEXT)


def test_json(tree):
    tree.operator("nn/norm", NORM)
    [definition] = tree.json("show", "--soc", "Ascend310P3")["definitions"]
    assert definition["operator"] == "nn/norm"
    assert definition["file"] == "nn/norm/op_host/norm_def.cpp"
    assert definition["attributes"] == [{"name": "epsilon", "type": "float", "required": False, "default": 1e-06}]
    assert definition["socs"] == {
        "ascend310p": {
            "inputs": [
                {"name": "x", "presence": "required", "dtypes": ["float16"], "formats": ["FRACTAL_NZ"]},
                {"name": "gamma", "presence": "optional", "dtypes": ["float16"], "formats": ["ND"]},
            ],
            "outputs": [{"name": "y", "presence": "required", "dtypes": ["float16"], "formats": ["ND"]}],
            "flags": {"opFile.value": "norm_small"},
            "faults": [],
            "condition": None,
        }
    }


def test_markdown_and_flags(tree):
    tree.operator("nn/norm", NORM)
    lines = tree.lines("show", "--format", "markdown", "--flags")
    assert "### ascend910b, ascend950" in lines
    assert "| bfloat16 | float32 | bfloat16 |" in lines
    assert "| opFile.value | norm_small |" in lines
    assert "  opFile.value  norm_small" in tree.lines("show", "--flags")


def test_names_from_the_repository_stay_text(tree):
    tree.operator("nn/odd", parameter("Input", r"[red]a|b\x1b[2J", "FLOAT") + add("ascend950"))
    assert r"| \[red\]a\|b\\x1b\[2J |" in tree.lines("show", "--format", "markdown")
    assert r"[red]a|b\x1b[2J" in run_on_terminal(tree, "show")


def test_a_named_operator_that_lacks_the_soc_is_a_no(tree):
    tree.operator("nn/norm", NORM)
    tree.write("nn/wrapper/op_api/wrapper.cpp")
    assert "it registers ascend310p, ascend910b, ascend950" in tree.error("show", "norm", "--soc", "310b", status=1)
    assert "no AI Core definition" in tree.error("show", "wrapper", status=1)
    assert "no operator registers ascend310b" in tree.error("show", "--soc", "310b", status=0)


def test_what_the_sdk_drops_is_explained(tree):
    tree.operator("nn/short", parameter("Input", "x", "FLOAT INT8", ".Format({ge::FORMAT_ND})") + add("ascend950"))
    assert "x has 1 format, and x has 2 types" in tree.output("show", "short")
    [fault] = tree.json("show", "short")["definitions"][0]["socs"]["ascend950"]["faults"]
    assert fault["line"] == 5
    tree.operator("nn/twice", listed("x", "INT8") + listed("x", "BOOL BOOL") + add("ascend950"))
    assert ":6: warning: the SDK ignores this DataTypeList of x" in tree.error("show", "twice", status=0)


def test_a_revision(tree):
    tree.operator("nn/norm", NORM)
    tree.commit()
    tree.operator("nn/norm", add("ascend950"))
    assert tree.output("show", "--rev", "HEAD") == NORM_TEXT


def test_an_open_condition_is_shown(tree):
    tree.operator("nn/op", parameter("Input", "x", "FLOAT") + f"#ifdef WITH_A5\n{add('ascend950')}#endif")
    assert "  ascend950 (if defined(WITH_A5)) (1 combination)" in tree.lines("show")


def test_a_config_from_another_file(tree):
    tree.operator("nn/op", parameter("Input", "x", "FLOAT") + add("ascend950"))
    make = f"[] {{ ops::OpAICoreConfig made; {parameter('Input', 'x', 'INT8', owner='made.')} return made; }}"
    tree.write("nn/op/op_host/op_kirin_def.cpp", f"REGISTER_OP_AICORE_CONFIG(Op, kirinx90, {make});")
    [definition] = tree.json("show")["definitions"]
    dtypes = {soc: signature["inputs"][0]["dtypes"] for soc, signature in definition["socs"].items()}
    assert dtypes == {"ascend950": ["float32"], "kirinx90": ["int8"]}


def test_an_unknown_type_is_a_problem_and_never_a_shorter_list(tree):
    tree.operator("nn/op", UNKNOWN_TYPES + add("ascend950"))
    shown = tree.json("show", status=3)
    assert shown["definitions"][0]["socs"]["ascend950"]["inputs"] is None
    assert [problem["line"] for problem in shown["problems"]] == [5]
    assert "undecided" in tree.output("show", status=3)
    assert tree.lines("supports", "--soc", "950") == ["op"]


def test_a_problem_on_one_soc_leaves_the_others_alone(tree):
    config = f"OpAICoreConfig odd;\n{UNKNOWN_TYPES.replace('this->', 'odd.')}{add('ascend910b', config='odd')}"
    tree.operator("nn/op", parameter("Input", "x", "FLOAT") + add("ascend950") + config)
    assert tree.json("show", "--soc", "950")["problems"] == []
    assert tree.json("show", "--soc", "910b", status=3)["problems"]


def test_an_unknown_default_is_null_with_a_problem(tree):
    body = 'this->Attr("a").AttrType(OPTIONAL).Int(FromElsewhere());\n' + parameter("Input", "x", "FLOAT")
    tree.operator("nn/op", body + add("ascend950"))
    [definition] = tree.json("show", status=3)["definitions"]
    assert definition["attributes"] == [{"name": "a", "type": "int", "required": False, "default": None}]
    assert definition["socs"]["ascend950"]["inputs"][0]["dtypes"] == ["float32"]


def test_too_many_combinations_are_refused_unexpanded(tree):
    tree.operator("nn/op", "".join(listed(f"x{number}", TEN_TYPES) for number in range(30)) + add("ascend950"))
    assert "past the limit on combinations of types and formats (20,000)" in tree.error("show", status=3)


def table_rows(markdown):
    return [line.strip("| ").split(" | ") for line in markdown.splitlines() if line.startswith("|")][2:]


def test_a_long_table_is_folded_and_loses_nothing(tree):
    body = parameter("Input", "x", "FLOAT16 BF16 BF16") + parameter("Input", "w", "INT8 INT8 INT4")
    tree.operator("nn/op", body + listed("a", TEN_TYPES) + listed("b", TEN_TYPES) + add("ascend950"))
    every_row = table_rows(tree.output("show", "--format", "markdown", "--all-rows"))
    folded = table_rows(tree.output("show", "--format", "markdown"))
    assert (len(every_row), len(folded)) == (300, 2)
    unfolded = [list(row) for cells in folded for row in itertools.product(*(cell.split(" or ") for cell in cells))]
    assert sorted(unfolded) == sorted(every_row)
    assert len(tree.lines("show")) < 40


@pytest.mark.parametrize("columns", [40, 80])
def test_forty_inputs_fit_the_terminal(tree, columns):
    choices = ["FLOAT16", "BF16", "FLOAT8_E4M3FN"]
    patterns = list(itertools.product(choices, repeat=3))
    names = [f"input_{number}" for number in range(40)]
    body = "".join(parameter("Input", name, " ".join(patterns[number % 27])) for number, name in enumerate(names))
    tree.operator("nn/op", body + add("ascend950"))
    shown = without_colour(run_on_terminal(tree, "show", "op", columns=columns))
    lines = shown[shown.index("Op  nn/op") :].splitlines()
    assert max(map(len, lines)) <= columns
    assert all(len(re.findall(rf"\b{name}\b", shown)) >= 2 for name in names)
    assert re.search(r"always bfloat16\s+input_13", shown)
    assert re.search(r"same as input_1\s+input_28", shown)


def test_a_mistyped_data_type_names_the_nearest(tree):
    tree.operator("math/op", 'Input("x").DataType({ge::DT_FLAOT16});' + add("ascend950"))
    assert "DT_FLAOT16 is no type or format that opscan knows (the nearest are DT_FLOAT16" in tree.error(
        "show", status=3
    )


def test_a_whole_tree_includes_vendored_operators(tree):
    for path in ("moe/own", "moe/3rd/copy", "third_party/library"):
        tree.operator(path, parameter("Input", "x", "INT8") + add("ascend950"))
    paths = ["moe/3rd/copy", "moe/own"]
    assert sorted(found["operator"] for found in tree.json("show")["definitions"]) == paths
    assert sorted(found.operator for found in opscan.signatures(root=tree.root)) == paths
