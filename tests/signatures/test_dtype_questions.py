"""`supports --dtype` and `opscan.signatures`."""

import pytest

import opscan
from opscan.cpp.opdef.signature import enums
from opscan.definitions.dtypes import BITS, parse_dtype
from tests.signatures.definitions import NORM, parameter
from tests.support.tree import add


@pytest.fixture
def tree(tree):
    tree.operator("nn/norm", NORM)
    tree.operator("nn/cast", parameter("Input", "x", "FLOAT") + parameter("Output", "y", "BF16") + add("ascend950"))
    return tree


@pytest.mark.parametrize(
    ("soc", "dtypes", "expected"),
    [
        ("950", ["bf16"], ["cast", "norm"]),
        ("310p", ["bf16"], []),
        ("950", ["x=DT_BF16"], ["norm"]),
        ("950", ["x=bfloat16", "gamma=float"], ["norm"]),
        ("950", ["x=half", "gamma=float"], []),
    ],
)
def test_all_types_must_be_in_one_combination(tree, soc, dtypes, expected):
    assert tree.lines("supports", "--soc", soc, *(f"--dtype={dtype}" for dtype in dtypes)) == expected


def test_a_no_says_what_is_accepted(tree):
    said = tree.error("supports", "--soc", "310p", "--dtype", "x=bf16", "norm", status=1)
    assert "does not take x=bfloat16, only float16" in said


@pytest.mark.parametrize(
    ("dtype", "message"),
    [("bfloat", "bfloat16"), ("gama=fp16", "Did you mean gamma?"), ("x=", "NAME=TYPE"), ("fp16,bf16", "repeat it")],
)
def test_mistakes(tree, dtype, message):
    assert message in tree.error("supports", "--soc", "950", "--dtype", dtype)


def test_an_undecided_operator_is_a_problem_only_on_its_socs(tree):
    tree.operator("nn/odd", 'this->Input("x").DataType(FromElsewhere());\n' + add("ascend950"))
    assert tree.lines("supports", "--soc", "950", "--dtype", "bf16", status=3) == ["cast", "norm"]
    assert tree.lines("supports", "--soc", "910b", "--dtype", "bf16") == ["norm"]
    with pytest.raises(opscan.IncompleteError):
        opscan.signatures("odd", tree.root)


def test_every_type_of_the_sdk_can_be_typed():
    names = {name: enums.type_name(number) for name, number in enums.ENUMS[enums.DATA_TYPE].items()}
    named = {enumerator: name for enumerator, name in names.items() if name != "unknow"}
    assert {enumerator: parse_dtype(f"ge::{enumerator}") for enumerator in named} == named
    assert set(named.values()) == set(BITS)


def test_api(tree):
    assert [(found.type, found.soc) for found in opscan.signatures(root=tree.root, soc="950")] == [
        ("Cast", "ascend950"),
        ("Norm", "ascend950"),
    ]
    [small] = opscan.signatures("norm", tree.root, soc="310p")
    assert small.inputs[1] == opscan.ParameterInfo("gamma", "optional", ("float16",), ("ND",))
    assert small.attributes == (opscan.AttributeInfo("epsilon", "float", False, 1e-06),)
    assert small.flags == {"opFile.value": "norm_small"}
