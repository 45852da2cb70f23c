import json

import pytest

import opscan
from opscan import gen_ops_soc
from tests.support.tree import add, definition


def groups(tree, soc, count):
    printed = json.loads(tree.output("gen-ops-soc", "--soc", soc, "--groups", str(count)))
    assert gen_ops_soc.main(tree.root, soc, count) == printed
    return printed


def test_runs_of_equal_length(demo):
    assert groups(demo, "ascend950", 2) == [["concat", "gelu", "hard_swish", "is_finite"], ["lerp", "outer", "stack"]]
    assert groups(demo, "ascend950", 5)[3:] == [["stack"], []]
    assert groups(demo, "ascend310p", 1) == [["cumsum", "hard_swish"]]


def test_names_come_from_definition_files(tree):
    tree.write("math/folder/op_host/other_def.cpp", definition(add("ascend950")))
    assert groups(tree, "950", 1) == [["other"]]
    assert groups(tree, "910b", 2) == [[], []]


def test_pinned_groups_go_first_and_count(demo):
    demo.write("opscan.toml", '[ci.pinned-groups]\n950 = [["stack", "gelu"], ["cumsum"]]\ndefault = [["hard_swish"]]')
    assert groups(demo, "ascend950", 3) == [["gelu", "stack"], ["concat", "hard_swish", "is_finite"], ["lerp", "outer"]]
    assert groups(demo, "ascend310p", 2) == [["hard_swish"], ["cumsum"]]
    assert "at least 2" in demo.error("gen-ops-soc", "--soc", "950", "--groups", "1")


def test_bad_input(demo):
    assert "between 1 and" in demo.error("gen-ops-soc", "--soc", "950", "--groups", "0")
    demo.operator("math/bad", 'AICore().AddConfig(getenv("S"));')
    assert "bad_def.cpp:5" in demo.error("gen-ops-soc", "--soc", "950", "--groups", "1", status=3)
    with pytest.raises(opscan.IncompleteError, match=r"bad_def\.cpp:5"):
        gen_ops_soc.main(demo.root, "ascend950", 1)


def test_pinned_groups_on_top(demo):
    pins = '[ci.pinned-groups]\n950 = [["stack", "gelu"], ["cumsum"], ["lerp"]]'
    demo.write("opscan.toml", f"[ci]\npinned-groups-on-top = true\n{pins}")
    pinned = [["gelu", "stack"], [], ["lerp"]]
    assert groups(demo, "ascend950", 2) == [*pinned, ["concat", "hard_swish"], ["is_finite", "outer"]]
    assert [len(groups(demo, "ascend950", count)) for count in (1, 8, 9)] == [4, 11, 10]


def test_groups_and_declared_operators_have_the_names_that_the_build_takes(tree):
    tree.write("opscan.toml", '[layout]\ngroups = ["ops/sorting"]\n[declared-socs]\n"ops/direct" = ["950"]')
    tree.operator("ops/sorting/merge", add("ascend950"))
    tree.operator("ops/sorting/split", add("ascend950"))
    tree.write("ops/direct/op_kernel/direct.cpp")
    assert groups(tree, "950", 1) == [["direct", "sorting"]]
