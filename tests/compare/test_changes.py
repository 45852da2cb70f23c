"""Each kind of change, with a case that breaks callers and one that does not."""

import pytest

from tests.support.tree import add, by_arch, definition

FLOATS = "ge::DT_FLOAT16, ge::DT_FLOAT"
A2, A5 = add("ascend910b"), add("ascend950")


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
        ("combinations-removed", True, "y loses float32"),
        ("combinations-added", False, "y gains bfloat16"),
    ]
    assert {(*change["socs"], change["line"]) for change in found} == {("ascend910b", "ascend950", 6)}


def test_rows_that_bring_no_new_type_are_shown_with_the_parameters_that_matter(tree):
    def rows(x, y):
        return tensor("x", types=x) + tensor("same", types=x) + tensor("y", types=y) + A5

    more = rows(FLOATS + ", ge::DT_FLOAT, ge::DT_BF16", FLOATS + ", ge::DT_FLOAT16, ge::DT_FLOAT")
    (change,) = changes(tree, rows(FLOATS, FLOATS), more)
    assert change["message"] == "x and same gain bfloat16; also accepts (x, y) = (float32, float16)"


def marked(mark):
    return X + f'this->Input("k").DataTypeList({{ge::DT_INT64}}){mark};\n' + A5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", ".Scalar()", "input k is Scalar(), and was a plain tensor"),
        (".Scalar()", ".ScalarList()", "input k is ScalarList(), and was Scalar()"),
        (".ValueDepend(OPTIONAL)", "", "input k is a plain tensor, and was ValueDepend(OPTIONAL)"),
    ],
)
def test_a_mark_changes_the_generated_function(tree, old, new, message):
    (change,) = changes(tree, marked(old), marked(new))
    assert (change["kind"], change["breaking"]) == ("api-changed", True)
    assert change["message"] == f"{message}, which changes its generated aclnn function"


@pytest.mark.parametrize(
    ("file", "text", "breaking"),
    [
        ("op_api/aclnn_op.cpp", "", False),
        ("op_api/aclnn_op_v2.cpp", "", True),
        ("CMakeLists.txt", "add_modules_sources(OPTYPE op ACLNNTYPE aclnn_exclude)", False),
        ("CMakeLists.txt", "add_modules_sources(OPTYPE op ACLNNTYPE aclnn_inner)", False),
        ("CMakeLists.txt", "add_modules_sources(OPTYPE op ACLNNTYPE aclnn)", True),
    ],
)
def test_a_function_that_is_written_by_hand_stays_as_it_is(tree, file, text, breaking):
    tree.write(f"math/op/{file}", text)
    (change,) = changes(tree, marked(""), marked(".Scalar()"))
    assert (change["kind"], change["breaking"]) == ("api-changed", breaking)


def test_a_config_changes_only_its_own_soc(tree):
    config = 'OpAICoreConfig c("ascend950"); c.DynamicFormatFlag(false);\n' + tensor("x", form="NCHW").replace(
        "this->", "c."
    )
    found = changes(tree, X + add("ascend910b") + A5, X + add("ascend910b") + config + add("ascend950", config="c"))
    assert {(change["kind"], *change["socs"]): change["message"] for change in found} == {
        ("combinations-removed", "ascend950"): "x loses the format ND",
        ("combinations-added", "ascend950"): "x gains the format NCHW",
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


def test_a_soc_that_only_some_builds_gain_names_its_condition(tree):
    (change,) = changes(tree, X + A2, f"{X}{A2}#ifdef NEW_CHIP\n{A5}#endif\n")
    assert change["message"] == "also supports ascend950 (only if defined(NEW_CHIP))"


def test_sides_that_share_no_parameter_have_no_rows_to_compare(tree):
    misaligned = tensor("p") + tensor("q", types="ge::DT_INT8")
    assert [change["kind"] for change in changes(tree, X + A5, misaligned + A5)] == ["parameters-changed"]


def changes_of_files(tree, old, new):
    """Each side maps the directory that holds a definition of `Op` to its body."""
    tree.operator("math/other", A5)
    for directory, body in old.items():
        tree.write(f"{directory}/op_def.cpp", definition(body))
    tree.commit()
    for directory in old:
        (tree.root / directory / "op_def.cpp").unlink()
    for directory, body in new.items():
        tree.write(f"{directory}/op_def.cpp", definition(body))
    found = tree.json("diff", "HEAD")["changes"]
    return [(change["kind"], change["file"].removesuffix("/op_def.cpp"), *change["socs"]) for change in found]


HOST, ARCH35, COPY, VENDORED = "math/op/op_host", "math/op/op_host/arch35", "nn/op/op_host", "math/3rd/op/op_host"
NARROW = tensor("x", types="ge::DT_FLOAT")
SEVERAL_DEFINITIONS = {
    "a SoC gets a definition with other attributes": (
        {HOST: X + A2 + A5},
        {HOST: X + A2, ARCH35: X + attribute("a") + A5},
        [("attributes-changed", ARCH35, "ascend950")],
    ),
    "a SoC goes to a definition with other attributes": (
        {HOST: X + A2 + A5, COPY: X + attribute("a") + add("ascend310p")},
        {HOST: X + A2, COPY: X + attribute("a") + add("ascend310p") + A5},
        [("attributes-changed", COPY, "ascend950")],
    ),
    "a definition goes with its SoC": (
        {HOST: X + A2, ARCH35: X + attribute("a") + A5},
        {HOST: X + A2},
        [("soc-removed", HOST, "ascend950")],
    ),
    "a new alternative accepts less": (
        {HOST: X + A5},
        {HOST: X + A5, ARCH35: NARROW + A5},
        [("combinations-removed", ARCH35, "ascend950")],
    ),
    "a new alternative accepts the same": ({HOST: X + A5}, {HOST: X + A5, ARCH35: X + A5}, []),
    "alternatives move together": (
        {HOST: X + A5, ARCH35: NARROW + A5},
        {COPY: X + A5, f"{COPY}/arch35": NARROW + A5},
        [("operator-moved", COPY, "ascend950")],
    ),
    "the second copy loses a parameter": (
        {HOST: X + Y + A2, COPY: X + Y + A5},
        {HOST: X + Y + A2 + "// Edited.", COPY: X + A5},
        [("parameters-changed", COPY, "ascend950")],
    ),
    "a vendored copy keeps a SoC": (
        {HOST: X + A2 + A5, VENDORED: X + A2 + A5},
        {HOST: X + A2, VENDORED: X + A2 + A5},
        [("soc-removed", HOST, "ascend950")],
    ),
    "only a vendored copy is left": (
        {HOST: X + A5, VENDORED: X + A5},
        {VENDORED: X + A5},
        [("operator-removed", HOST, "ascend950")],
    ),
    "a vendored copy changes": (
        {HOST: X + A5, VENDORED: X + A5},
        {HOST: X + A5, VENDORED: NARROW + A5},
        [("combinations-removed", VENDORED, "ascend950")],
    ),
}


@pytest.mark.parametrize("title", SEVERAL_DEFINITIONS)
def test_a_type_with_several_definitions(tree, title):
    old, new, expected = SEVERAL_DEFINITIONS[title]
    assert changes_of_files(tree, old, new) == expected


def test_a_change_of_one_copy_names_that_copy_and_its_socs(tree):
    changes_of_files(tree, {HOST: X + A2, COPY: X + A5}, {HOST: X + A2 + "// Edited.", COPY: X + attribute("a") + A5})
    assert tree.lines("diff", "HEAD") == [
        "Op  nn/op",
        "  ~ on ascend950: optional attribute a is appended [attributes-changed]",
    ]
    assert "#### ascend950" in tree.lines("diff", "HEAD", "--format", "markdown")


def test_a_definition_in_shared_code_gets_a_note(tree):
    shared = "project/common/ops/op_host"
    assert changes_of_files(tree, {shared: X + A5}, {HOST: X + A5}) == [("operator-added", HOST, "ascend950")]
    assert f"in HEAD, {shared}/op_def.cpp has a definition that is not compared" in tree.run("diff", "HEAD").stderr
    tree.commit()
    tree.write(f"{shared}/helper.cpp", "// This has no OP_ADD(Op).")
    assert "note:" not in tree.run("diff", "HEAD").stderr
