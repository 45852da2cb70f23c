import pytest

import opscan
from tests.support.tree import DEMO


def test_public_names_are_exactly_these():
    expected = [
        "AttributeInfo",
        "Change",
        "IncompleteError",
        "OperatorInfo",
        "OpscanError",
        "ParameterInfo",
        "Problem",
        "Registration",
        "SignatureInfo",
        "diff",
        "operators",
        "signatures",
        "supports",
    ]
    assert [name for name in opscan.__all__ if getattr(opscan, name)] == expected


def test_supports():
    assert opscan.supports("350", DEMO) == ["concat", "lerp"]
    assert opscan.supports("ascend910b", str(DEMO), experimental=True) == ["acos"]
    assert "hard_swish" not in opscan.supports("ascend950", DEMO, undefines=["BUILD_WITH_A5"])
    with pytest.raises(opscan.OpscanError, match="ascend950"):
        opscan.supports("ascend905", DEMO)


def test_a_hidden_operator_is_never_left_out_in_silence(demo):
    (demo.root / "math/gone").symlink_to("../elsewhere/gone")
    for ask in (lambda: opscan.supports("950", demo.root), lambda: opscan.operators(demo.root)):
        with pytest.raises(opscan.IncompleteError, match="math/gone"):
            ask()


def test_undecided_operator_is_never_left_out_in_silence(tree):
    tree.operator("math/a", 'AICore().AddConfig(getenv("S")).AddConfig("ascend950");')
    with pytest.raises(opscan.IncompleteError) as raised:
        opscan.supports("ascend910b", tree.root)
    (operator,) = opscan.operators(tree.root)
    assert (operator.name, operator.path, operator.socs) == ("a", "math/a", ("ascend950",))
    assert operator.problems == raised.value.problems
    assert operator.problems[0].line == operator.registrations[0].line == 5
