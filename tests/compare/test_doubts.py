"""Code that cannot be decided fails a change only if it may hide that change."""

import pytest

from tests.compare.test_changes import A2, A5, X, Y, attribute, tensor
from tests.support.tree import add

UNKNOWN_SOC = 'AICore().AddConfig(getenv("S"));\n'
UNKNOWN_TYPES = 'Input("u").DataType(Types());\n'
UNKNOWN_DEFAULT = attribute("d", "Int(Default())")
NARROW = tensor("x", types="ge::DT_FLOAT")


def by_macro(with_it, without):
    return f'Input("m").DataTypeList({{\n#ifdef NEW_SDK\n{with_it}\n#else\n{without}\n#endif\n}});\n'


BY_MACRO = by_macro("ge::DT_INT8, ge::DT_INT4", "ge::DT_INT8")
SWITCH = '#ifdef NEW_SDK\nOpAICoreConfig c; c.Input("x").DataTypeList({ge::DT_INT8}); ' + add("ascend950", config="c")

# The old and the new body, the exit code, and the messages.
CASES = {
    "a comment": (UNKNOWN_SOC + UNKNOWN_TYPES + A5, "// More.\n\n  " + UNKNOWN_SOC + UNKNOWN_TYPES + A5, 0, []),
    "a SoC is added": (X + UNKNOWN_SOC + A5, X + UNKNOWN_SOC + A5 + A2, 0, ["also supports ascend910b"]),
    "a SoC is lost": (X + UNKNOWN_SOC + A5 + A2, X + UNKNOWN_SOC + A5, 1, ["no longer supports ascend910b"]),
    "a type is lost": (X + UNKNOWN_SOC + A5, NARROW + UNKNOWN_SOC + A5, 1, ["x loses float16"]),
    "a type is gained": (NARROW + UNKNOWN_SOC + A5, X + UNKNOWN_SOC + A5, 0, ["x gains float16"]),
    "no SoC shows the loss": (X + UNKNOWN_SOC, NARROW + UNKNOWN_SOC, 3, []),
    "the unknown SoC gets another source": (
        'auto s = getenv("S"); AICore().AddConfig(s);' + X + A5,
        'auto s = getenv("T"); AICore().AddConfig(s);' + X + A5,
        3,
        [],
    ),
    "an attribute beside unknown types": (
        UNKNOWN_TYPES + A5,
        UNKNOWN_TYPES + attribute("a") + A5,
        0,
        ["optional attribute a is appended"],
    ),
    "an input beside unknown types": (X + UNKNOWN_TYPES + A5, NARROW + UNKNOWN_TYPES + A5, 3, []),
    "inputs change places": (X + Y + UNKNOWN_TYPES + A5, Y + X + UNKNOWN_TYPES + A5, 3, []),
    "an attribute beside an unknown default": (
        X + UNKNOWN_DEFAULT + A5,
        X + UNKNOWN_DEFAULT + attribute("a") + A5,
        0,
        ["optional attribute a is appended"],
    ),
    "the unknown default is edited": (
        "int d = Default();\n" + attribute("d", "Int(d)") + A5,
        "int d = Default();\n" + attribute("d", "Int(d + 1)") + A5,
        3,
        [],
    ),
    "a repair loses a known SoC": (X + UNKNOWN_SOC + A2, X + A5, 1, ["no longer supports ascend910b"]),
    "every build gains": (NARROW + BY_MACRO + A5, X + BY_MACRO + A5, 0, ["x gains float16"]),
    "every build loses": (X + BY_MACRO + A5, NARROW + BY_MACRO + A5, 1, ["x loses float16"]),
    "one build loses": (
        BY_MACRO + A5,
        by_macro("ge::DT_INT4", "ge::DT_INT8") + A5,
        1,
        ["in some builds, m loses int8"],
    ),
    "a gain comes under a macro": (
        'Input("m").DataTypeList({ge::DT_INT8});' + A5,
        BY_MACRO + A5,
        0,
        ["in some builds, m gains int4"],
    ),
    "a config under a macro stays": (
        X + A5 + SWITCH + "#endif\n",
        X + attribute("a") + A5 + SWITCH + "#endif\n",
        0,
        ["optional attribute a is appended"],
    ),
}


@pytest.mark.parametrize("title", CASES)
def test_an_edit_beside_a_doubt(tree, title):
    old, new, status, messages = CASES[title]
    tree.operator("math/op", old)
    tree.commit()
    tree.operator("math/op", new)
    found = tree.json("diff", "HEAD", "--check", status=status)["changes"]
    assert [change["message"] for change in found] == messages


def test_a_condition_that_is_turned_round_is_a_loss(tree):
    tree.operator("math/op", X + A5 + SWITCH + "#endif\n")
    tree.commit()
    tree.replace("math/op/op_host/op_def.cpp", "#ifdef", "#ifndef")
    tree.output("diff", "HEAD", "--check", status=1)


def test_to_delete_a_broken_operator_is_no_repair(tree):
    tree.operator("math/other", X + A5)
    tree.write("math/op/op_host/op_def.cpp", "<<<<<<< ours\n")
    tree.commit()
    tree.git("rm", "-rq", "math/op")
    (change,) = tree.json("diff", "HEAD", "--check", status=1)["changes"]
    assert (change["operator"], change["kind"]) == ("math/op", "operator-removed")


def test_a_link_that_was_broken_before_fails_nothing(tree):
    tree.operator("math/op", X + A5)
    (tree.root / "math/linked").symlink_to("nowhere")
    tree.commit()
    tree.operator("math/op", X + A5 + A2)
    assert "math/linked" in tree.json("diff", "HEAD", "--check")["notes"][0]
