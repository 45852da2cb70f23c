"""What a person sees on a narrow terminal."""

import pytest

from tests.support.terminal import lines_on_terminal
from tests.support.tree import add, by_arch

LONG = "quantization/grouped_matmul_swiglu"


@pytest.mark.parametrize("command", ["info", "check"])
def test_no_word_is_broken_on_80_columns(demo, command):
    demo.operator(LONG, add("ascend950x") + "this->AICore().AddConfig(Unknown());")
    demo.write(f"{LONG}/op_kernel/stray_definition_def.cpp", "OP_ADD(Stray);")
    lines = lines_on_terminal(demo, command, columns=80)
    assert max(len(line) for line in lines if " " in line.strip()) <= 80
    piped = demo.run(command)
    assert set(piped.stdout.split()) <= {word for line in lines for word in line.split()}


def test_info_names_operators_without_a_definition(tree):
    tree.operator("math/a", add("ascend950"))
    tree.write("math/square/op_api/square.cpp")
    assert "  no definition    square" in tree.lines("info")
    assert tree.json("info")["without_definition"] == ["math/square"]


def test_readiness_has_one_line_until_it_matters(tree):
    def lines_below(*options):
        return len(tree.output("info", *options).partition("  AddConfigByArch")[2].splitlines()) - 1

    tree.operator("math/a", add("ascend950"))
    assert lines_below() == 0
    assert lines_below("--readiness") >= 5
    tree.operator("math/a", by_arch("DAV_3510"))
    assert lines_below() >= 5


def test_a_large_operator_starts_with_a_summary(tree):
    dtypes = ["ge::DT_FLOAT16", "ge::DT_FLOAT", "ge::DT_BF16", "ge::DT_INT8", "ge::DT_INT32"]
    columns = {'Input("x")': [dtype for dtype in dtypes for _ in range(4)], 'Output("y")': dtypes[:4] * 5}
    formats = ", ".join(["ge::FORMAT_ND"] * 20)
    body = "".join(
        f"this->{call}.DataType({{{', '.join(row)}}}).Format({{{formats}}});" for call, row in columns.items()
    )
    tree.operator("math/big", body + add("ascend950"))
    assert tree.lines("show", "big")[2:5] == [
        "  ascend950 (summary of types)",
        "  x    float16, float32, bfloat16, int8, int32",
        "  → y  float16, float32, bfloat16, int8",
    ]


def test_a_mistyped_command_suggests_the_nearest(tree):
    assert "Did you mean explain?" in tree.error("explian")
