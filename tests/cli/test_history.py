"""`opscan history`."""

import pytest

from tests.support.tree import add, definition


def taking(dtype):
    return f'this->Input("x").DataType({{ge::{dtype}}}).Format({{ge::FORMAT_ND}});\n'


def release(tree, tag):
    tree.commit()
    tree.git("tag", tag)


def answers(tree, *arguments, **options):
    revisions = tree.json("history", *arguments, **options)["revisions"]
    return [(each["rev"], each["present"], each["supported"]) for each in revisions]


@pytest.fixture
def released(tree):
    release(tree, "v1.0")
    tree.operator("old/glu", taking("DT_FLOAT16") + add("ascend910_95"))
    release(tree, "v2.0")
    tree.git("mv", "old", "nn")
    tree.operator("nn/glu", taking("DT_BF16") + add("ascend950", "ascend910b"))
    tree.write("nn/glu/op_api/aclnn_gate.h", "aclnnStatus aclnnGate(int);")
    release(tree, "v10.0")
    return tree


@pytest.mark.parametrize("name", ["glu", "Glu", "aclnnGlu", "nn/glu"])
def test_the_answer_at_each_release(released, name):
    assert released.lines("history", name, "--soc", "950") == [
        "v1.0   absent",
        "v2.0   yes  under the old name ascend910_95",
        "v10.0  yes",
        "HEAD   yes",
    ]


def test_socs_and_types(released):
    assert released.lines("history", "glu", "v10.0", "v2.0") == ["v10.0  ascend910b, ascend950", "v2.0   ascend950"]
    assert answers(released, "glu", "v1.0", "v2.0", "v10.0", "--soc", "910_95", "--dtype", "bf16") == [
        ("v1.0", False, False),
        ("v2.0", True, False),
        ("v10.0", True, True),
    ]
    assert "does not take bfloat16, only float16" in released.output("history", "glu", "--dtype", "bf16")


def test_a_function_is_absent_until_it_is_declared(released):
    assert answers(released, "aclnnGate", "v2.0", "v10.0") == [("v2.0", False, None), ("v10.0", True, None)]


def test_an_operator_is_found_in_a_file_of_another_name(tree):
    tree.write("ops/op_host/all.cpp", definition(add("ascend950"), "RotaryEmbed"))
    release(tree, "v1")
    assert answers(tree, "rotary_embed", "v1", "--soc", "950") == [("v1", True, True)]


def test_a_root_that_a_revision_lacks_is_absent(released):
    assert answers(released, "glu", "v2.0", "--root", "nn") == [("v2.0", False, None)]


def test_what_cannot_be_read_is_never_a_no(released):
    released.operator("nn/glu", "this->AICore().AddConfig(Unknown());")
    release(released, "v11")
    released.write("opscan.toml", "[")
    release(released, "v12")
    released.write("opscan.toml")
    question = ("glu", "v11", "v12", "--soc", "A2")
    assert answers(released, *question, status=3) == [("v11", True, None), ("v12", None, None)]
    assert "v11:nn/glu/op_host/glu_def.cpp:5: problem" in released.error("history", *question, status=3)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("gluu",), "Did you mean glu?"),
        (("glu", "v3.0"), "has no v3.0"),
        (("glu", "v1.0", "--dtype", "half,int"), "--dtype takes one type"),
        (("glu", "--dtype", "xx=bf16"), "unknown input or output 'xx'"),
    ],
)
def test_bad_input(released, arguments, complaint):
    assert complaint in released.error("history", *arguments)


def test_tags_are_in_the_order_of_their_versions(tree):
    tags = [
        "v1.0-beta.2",
        "v1.0-beta.10",
        "v1.0.0rc1",
        "v1.0.0",
        "v1.0.post1",
        "v1.9",
        "v1.10",
        "20250802",
        "2025.12.1",
    ]
    tree.operator("nn/glu", add("ascend950"))
    tree.commit()
    for tag in ["nightly", *reversed(tags)]:
        tree.git("tag", tag)
    assert [rev for rev, *_ in answers(tree, "glu")] == [*tags, "HEAD"]
