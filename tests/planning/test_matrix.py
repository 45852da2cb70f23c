"""Which jobs `matrix` makes, and how it balances them."""

import random

import pytest

from opscan.matrix.balance import balance, lower_bound
from tests.planning.answers import jobs, names_by_soc
from tests.support.tree import add

NO_DEFINITION = "math/square/op_api/aclnn_square.cpp"


def test_covers_each_registered_soc_or_the_affected_ones(demo):
    assert ("ascend310p", 1, "cumsum,hard_swish") in jobs(demo)
    assert jobs(demo, "--experimental", "--soc", "910b", "--shards", "9") == [("ascend910b", 1, "acos")]
    changed = demo.changed("math/is_finite/op_host/arch35/is_finite_tiling.cpp", "experimental/math/acos/x.h")
    assert jobs(demo, *changed) == [("ascend950", 1, "is_finite")]
    assert jobs(demo, *demo.changed("README.md")) == []


def test_balanced_by_binaries_and_the_mean(costly):
    assert [job[2] for job in jobs(costly, "--shards", "3")] == ["b", "c,d", "a,e"]
    costly.write("math/b/op_host/config/ascend950/b_binary.json", "{\n,")
    assert "b_binary.json:2: warning" in costly.error("matrix", status=0)


def test_more_jobs_than_github_allows(tree):
    for number in range(129):
        tree.operator(f"math/op{number}", add("ascend950", "ascend910b"))
    assert len(jobs(tree, "--shards", "128")) == 256
    assert "258 jobs" in tree.error("matrix", "--shards", "200")


def test_github_output(tree, tmp_path):
    tree.operator("math/a|*b*", add("ascend950"), type="A")
    output, summary = tmp_path / "output", tmp_path / "summary"
    output.write_text("earlier=1\n")
    printed = tree.output("matrix", "--github-output", env={"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary})
    assert output.read_text() == f"earlier=1\nmatrix={printed}empty=false\n"
    assert r"| ascend950 | 1 | 1 kernel binary | a\|\*b\* |" in summary.read_text()
    assert "GITHUB_OUTPUT" in tree.error("matrix", "--github-output")


def test_swaps_fix_what_largest_first_leaves_uneven():
    assert balance({"a": 3, "b": 3, "c": 2, "d": 2, "e": 2}, 2) == [["a", "b"], ["c", "d", "e"]]


def test_shards_hold_each_name_once_and_are_near_the_bound():
    chance = random.Random(1)
    for _ in range(100):
        costs = {f"op{number}": int(chance.lognormvariate(1, 1.3)) for number in range(chance.randint(1, 200))}
        count = chance.randint(1, 10)
        shards = balance(costs, count)
        assert all(shards)
        assert len(shards) == min(count, len(costs))
        assert sorted(name for shard in shards for name in shard) == sorted(costs)
        assert shards == balance(dict(reversed(costs.items())), count)
        if len(costs) >= 10 * count:
            assert sum(costs[name] for name in shards[0]) <= 1.02 * lower_bound(costs, count) + 1


def test_an_operator_with_no_definition_gets_a_job_only_when_affected(demo):
    changed = demo.changed(NO_DEFINITION)
    assert names_by_soc(demo, *changed) == {"ascend910b": "square"}
    assert names_by_soc(demo, "--soc", "950", "--soc", "310p", *changed) == {
        "ascend310p": "square",
        "ascend950": "square",
    }
    assert not any("square" in names for names in names_by_soc(demo).values())
    demo.write("opscan.toml", '[ci]\ndefault-soc = "950"')
    assert names_by_soc(demo, *changed) == {"ascend950": "square"}


def test_declared_socs(demo):
    demo.write("opscan.toml", '[declared-socs]\n"math/square" = ["310p"]')
    assert names_by_soc(demo, *demo.changed(NO_DEFINITION)) == {"ascend310p": "square"}
    assert names_by_soc(demo)["ascend310p"] == "cumsum,hard_swish,square"
    assert names_by_soc(demo, "--soc", "950", *demo.changed(NO_DEFINITION)) == {}


def test_notes_on_affected_operators_that_get_no_job(demo):
    changed = demo.changed("experimental/math/acos/op_kernel/acos.cpp", "math/outer/op_kernel/outer.cpp")
    assert demo.error("matrix", "--soc", "310p", *changed, status=0).splitlines() == [
        "note: 1 affected operator is in the other tree (add --experimental for that): experimental/math/acos",
        "note: 1 affected operator gets no job, given the SoCs that were asked for: outer",
    ]


@pytest.fixture
def listed(demo):
    demo.write("opscan.toml", '[ci]\nlist-files = ["lists.sh"]')
    demo.write("lists.sh", '# opscan: builds=ascend950\nOPS=(lerp square)\n# opscan: builds=310p\nOPS="cumsum;outer"\n')
    return demo


def test_marked_lists_limit_socs_and_operators(listed):
    everything = {"ascend310p": "cumsum", "ascend950": "lerp,square"}
    assert names_by_soc(listed) == names_by_soc(listed, *listed.changed("lists.sh")) == everything
    changed = listed.changed(NO_DEFINITION, "activation/gelu/op_kernel/gelu.cpp")
    assert names_by_soc(listed, *changed) == {"ascend950": "square"}
    assert "gelu is left out for ascend950, as the marked list" in listed.error("matrix", *changed, status=0)
    assert "ascend910b gets no job" in listed.error("matrix", "--soc", "910b", status=0)


def test_a_marker_that_cannot_be_read_is_a_problem(listed):
    listed.replace("lists.sh", "builds=310p", "builds=ascend1")
    assert "lists.sh:3: problem" in listed.error("matrix", status=3)


def test_the_shared_code_of_a_group_is_built_where_the_group_is(sample):
    project = sample("downstream-demo")
    group = "csrc/attention/sparse_index"
    stage = names_by_soc(project, *project.changed(f"{group}/count_rows/op_kernel/count_rows.cpp"))
    project.write(f"{group}/shared/op_kernel/rows.h")
    assert set(stage.values()) == {"sparse_index"}
    assert names_by_soc(project, "--soc", "310b", *project.changed(f"{group}/shared/op_kernel/rows.h")) == {}
