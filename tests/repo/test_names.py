"""The ways to name an operator, the reason for a "no", and [declared-socs]."""

import json

import pytest

from tests.support.tree import PROJECT, Tree, add, definition

DOWNSTREAM = Tree(PROJECT / "fixtures" / "downstream-demo")
A2 = add("ascend910b")
A5 = add("ascend950")


def scanned_types(tree, *names):
    return [entry["type"] for entry in tree.json("scan", *names)["definitions"]]


@pytest.mark.parametrize(
    ("argument", "types"),
    [
        ("cache_store", ["CacheStore"]),
        ("CacheStore", ["CacheStore"]),
        ("csrc/attention/cache_store", ["CacheStore"]),
        ("sparse_index", ["CountRows", "FillRows"]),
        ("fill_rows", ["FillRows"]),
        ("expert_gate,CacheStore", ["CacheStore", "ExpertGate"]),
        ("expert_gate; csrc/attention/cache_store;", ["CacheStore", "ExpertGate"]),
    ],
)
def test_ways_to_name_operators(argument, types):
    assert scanned_types(DOWNSTREAM, argument) == types


def test_every_command_takes_them():
    asked = "sparse_index;CacheStore,csrc/attention/sparse_index"
    expected = ["CacheStore", "csrc/attention/sparse_index", "sparse_index"]
    assert DOWNSTREAM.lines("supports", "--soc", "950", asked) == expected
    assert DOWNSTREAM.lines("tiling", "--soc", "950", "CacheStore") == ["arch35"]


def test_type_that_is_not_the_name_in_camel_case(tree):
    tree.operator("nn/conv3d", A5, type="Conv3DV2")
    tree.operator("nn/conv3_dv2", A2, type="Other")
    assert tree.lines("supports", "--soc", "950", "Conv3DV2") == ["Conv3DV2"]
    assert "Did you mean Conv3DV2" in tree.error("supports", "--soc", "950", "Conv3dV2")


def test_path_with_a_comma_is_not_split(tree):
    tree.operator("a,b/pick", A5)
    assert tree.lines("supports", "--soc", "950", "a,b/pick") == ["a,b/pick"]


@pytest.mark.parametrize("argument", ["", ",", "pick,nothing"])
def test_name_of_nothing_is_an_error(tree, argument):
    tree.operator("nn/pick", A5)
    assert "unknown operator" in tree.error("supports", "--soc", "950", argument)


def test_operator_whose_kernel_lies_apart_from_its_definition(tree):
    both = definition(A5, "Pack") + definition(A2, "Unpack")
    tree.write("kernels/pack/op_host/pack.cpp", both)
    tree.write("kernels/unpack/op_kernel/unpack.cpp")
    assert tree.lines("supports", "--soc", "910b", "unpack", "kernels/unpack") == ["kernels/unpack", "unpack"]
    assert tree.json("info")["operators"]["without_definition"] == 0
    (job,) = json.loads(tree.output("matrix", *tree.changed("kernels/unpack/op_kernel/unpack.cpp")))["include"]
    assert (job["soc"], job["ops"]) == ("ascend910b", "unpack")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (add("ascend910b", "ascend310p"), "pick registers only ascend310p, ascend910b"),
        (add("ascend910_95"), "so ascend910_95 is not ascend950"),
        ("", "has a definition that registers no SoC"),
        (None, "has no AI Core definition, so its source names no SoCs"),
    ],
)
def test_reason_for_a_no(tree, body, reason):
    tree.write("nn/pick/op_kernel/pick.cpp")
    if body is not None:
        tree.operator("nn/pick", body)
    assert reason in tree.error("supports", "--soc", "950", "pick", status=1)


def test_declared_socs_answer_only_where_the_source_does_not(tree):
    tree.operator("csrc/defined", A5)
    tree.write("csrc/lora/op_kernel/lora.cpp")
    tree.write("opscan.toml", '[declared-socs]\n"csrc/*" = ["A2", "Ascend910_9391"]\n"csrc/gone" = ["950"]')
    assert tree.lines("supports", "--soc", "910b") == ["lora"]
    assert "only ascend910_93, ascend910b in [declared-socs]" in tree.error("supports", "--soc", "A5", "lora", status=1)
    assert tree.json("info")["unused_declarations"] == ["csrc/gone"]


def test_declared_soc_must_be_known(tree):
    tree.operator("csrc/defined", A5)
    tree.write("opscan.toml", '[declared-socs]\n"csrc/lora" = ["ascend905"]')
    assert "opscan.toml: declared-socs: unknown SoC 'ascend905'" in tree.error("list")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("RMS_NORM", "Did you mean RmsNorm, rms_norm?"),
        ("aclnnRMSNorm", "Did you mean RmsNorm, aclnnRmsNorm, rms_norm?"),
        ("norm", "name one, such as norm/rms_norm"),
    ],
)
def test_a_name_that_is_nearly_right(tree, typed, advice):
    tree.operator("norm/rms_norm", add("ascend950"))
    assert advice in tree.error("supports", "--soc", "950", typed)
