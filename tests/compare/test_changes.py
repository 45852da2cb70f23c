"""Each kind of change, with a case that breaks callers and one that does not."""

import pytest

from tests.support.tree import add, by_arch

FLOATS = "ge::DT_FLOAT16, ge::DT_FLOAT"
A5 = add("ascend950")


def tensor(name, presence="REQUIRED", types=FLOATS, form="ND", direction="Input"):
    formats = ", ".join([f"ge::FORMAT_{form}"] * len(types.split(",")))
    return f'this->{direction}("{name}").ParamType({presence}).DataType({{{types}}}).Format({{{formats}}});\n'


def attribute(name, value="Int(1)", presence="OPTIONAL"):
    return f'this->Attr("{name}").AttrType({presence}).{value};\n'


X, Y = tensor("x"), tensor("y")


def changes(tree, old, new):
    tree.operator("math/op", old)
    tree.commit()
    tree.operator("math/op", new)
    return tree.json("diff", "HEAD")["changes"]


@pytest.mark.parametrize(
    ("old", "new", "breaking", "message"),
    [
        (X + Y, X, True, "input y is removed"),
        (X + Y, X + tensor("z"), True, "input y is renamed to z"),
        (X + Y, Y + X, True, "the inputs are reordered to y, x"),
        (X, X + Y, True, "input y is appended, and is not optional"),
        (X, X + tensor("y", "OPTIONAL"), False, "optional input y is appended"),
        (X, tensor("y", "OPTIONAL") + X, True, "input y is inserted before x"),
        (X, X + tensor("y", direction="Output"), True, "output y is appended, and is not optional"),
        (X, tensor("x", "OPTIONAL"), False, "input x is optional, and was required"),
        (tensor("x", "OPTIONAL"), X, True, "input x is required, and was optional"),
        (X, tensor("x", "DYNAMIC"), True, "input x is dynamic, and was required"),
    ],
)
def test_parameters(tree, old, new, breaking, message):
    (change,) = changes(tree, old + A5, new + A5)
    assert (change["kind"], change["breaking"], change["message"]) == ("parameters-changed", breaking, message)


@pytest.mark.parametrize(
    ("old", "new", "breaking", "message"),
    [
        (attribute("a"), "", True, "attribute a is removed"),
        (attribute("a"), attribute("b"), True, "attribute a is renamed to b"),
        (
            attribute("a") + attribute("b"),
            attribute("b") + attribute("a"),
            True,
            "the attributes are reordered to b, a",
        ),
        (attribute("a"), attribute("a", "Bool(true)"), True, "attribute a is bool, and was int"),
        (attribute("a"), attribute("a", "Int(2)"), True, "the default of attribute a is 2, and was 1"),
        (attribute("a"), attribute("a", "Int()", "REQUIRED"), True, "attribute a is required, and was optional"),
        (attribute("a", "Int()", "REQUIRED"), attribute("a"), False, "attribute a is optional, and was required"),
        ("", attribute("a"), False, "optional attribute a is appended"),
        ("", attribute("a", "Int()", "REQUIRED"), True, "attribute a is appended, and is not optional"),
    ],
)
def test_attributes(tree, old, new, breaking, message):
    (change,) = changes(tree, X + old + A5, X + new + A5)
    assert (change["kind"], change["breaking"], change["message"]) == ("attributes-changed", breaking, message)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (X + add("ascend910b", "ascend910_93"), X + by_arch("DAV_2201")),
        (X + A5, tensor("x", types="ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT") + A5),
        (X + A5, f'Input("x").DataTypeList({{{FLOATS}}});' + A5),
        (X + attribute("a", "Float(0.1)") + A5, X + attribute("a", "Float(1e-1f)") + A5),
    ],
)
def test_another_spelling_is_no_change(tree, old, new):
    assert changes(tree, old, new) == []


def test_rows_are_compared_and_socs_with_the_same_change_share_an_entry(tree):
    socs = add("ascend910b", "ascend950")
    swapped = tensor("y", types="ge::DT_FLOAT16, ge::DT_BF16")
    found = changes(tree, X + Y + socs, X + swapped + socs)
    assert [(change["kind"], change["breaking"], change["message"]) for change in found] == [
        ("combinations-removed", True, "no longer accepts (x, y) = (float32, float32)"),
        ("combinations-added", False, "also accepts (x, y) = (float32, bfloat16)"),
    ]
    assert {(*change["socs"], change["line"]) for change in found} == {("ascend910b", "ascend950", 6)}


def test_a_config_changes_only_its_own_soc(tree):
    config = 'OpAICoreConfig c("ascend950"); c.DynamicFormatFlag(false);\n' + tensor("x", form="NCHW").replace(
        "this->", "c."
    )
    found = changes(tree, X + add("ascend910b") + A5, X + add("ascend910b") + config + add("ascend950", config="c"))
    assert {(change["kind"], *change["socs"]): change["message"] for change in found} == {
        ("combinations-removed", "ascend950"): "no longer accepts (x) = (float16), (float32)",
        ("combinations-added", "ascend950"): "also accepts (x) = (float16 NCHW), (float32 NCHW)",
        ("flags-changed", "ascend950"): "dynamicFormat.flag is false, and was true",
    }


def test_socs(tree):
    found = changes(tree, X + add("ascend310p", "ascend910b"), X + add("ascend910b") + by_arch("DAV_3510"))
    assert [(change["kind"], change["socs"], change["breaking"]) for change in found] == [
        ("soc-removed", ["ascend310p"], True),
        ("soc-added", ["ascend350", "ascend950"], False),
    ]


def test_a_renamed_soc_is_compared_with_its_old_self(tree):
    found = changes(tree, X + add("ascend910_95"), tensor("x", types="ge::DT_FLOAT") + A5)
    assert [(change["kind"], change["socs"]) for change in found] == [
        ("combinations-removed", ["ascend950"]),
        ("soc-renamed", ["ascend950"]),
    ]


def test_going_back_to_an_old_name_loses_the_soc(tree):
    found = changes(tree, X + A5, X + add("ascend910_95"))
    assert [change["kind"] for change in found] == ["soc-removed", "soc-added"]
