import json
import random

import pytest

from opscan.planning.balance import balance, lower_bound
from tests.support.tree import add


def jobs(tree, *arguments, **options):
    (line,) = tree.lines("matrix", *arguments, **options)
    return [(each["soc"], each["shard"], each["ops"]) for each in json.loads(line)["include"]]


@pytest.fixture
def costly(tree):
    for name, binaries in {"a": 1, "b": 9, "c": 4, "d": 4, "e": None}.items():
        tree.operator(f"math/{name}", add("ascend950"))
        if binaries:
            config = json.dumps({"op_type": name.upper(), "op_list": [{}] * binaries})
            tree.write(f"math/{name}/op_host/config/ascend950/{name}_binary.json", config)
    return tree


def test_covers_each_registered_soc_or_the_affected_ones(demo):
    assert ("ascend310p", 1, "cumsum,hard_swish") in jobs(demo)
    assert jobs(demo, "--experimental", "--soc", "910b", "--shards", "9") == [("ascend910b", 1, "acos")]
    changed = demo.changed("math/is_finite/op_host/arch35/is_finite_tiling.cpp", "experimental/math/acos/x.h")
    assert jobs(demo, *changed) == [("ascend950", 1, "is_finite")]
    assert jobs(demo, *demo.changed("README.md")) == []


def test_balanced_by_binaries_and_the_mean(costly):
    assert [each[2] for each in jobs(costly, "--shards", "3")] == ["b", "c,d", "a,e"]
    costly.write("math/b/op_host/config/ascend950/b_binary.json", "{\n,")
    assert "b_binary.json:2: warning" in costly.error("matrix", status=0)


@pytest.mark.parametrize(
    "timings",
    [
        b'\xef\xbb\xbfop,seconds\r\n\r\n# slow\r\na, 100\r\n"b",1.5\r\nc,1\r\nd,1\r\ne,1',
        b"a\t100\tslow, as ever\nb\t1.5\nc\t1\nd\t1\ne\t1\n",
        b"\xb1\xe0\xd2\xeb\n"
        + b"opc --main_func=a --soc_version=Ascend950PR_9599 --exe_time=2\n" * 25
        + b"opc --exe_time=50 --main_func=a_apt --soc_version=Ascend950PR_9599\n"
        + b"opc --main_func=b --soc_version=Ascend910B1 --exe_time=900\n"
        + b"".join(b"opc --main_func=%c --soc_version=Ascend950DT_9591 --exe_time=20\n" % each for each in b"bcde"),
    ],
)
def test_balanced_by_timings(costly, timings):
    costly.write("timings", timings)
    assert [each[2] for each in jobs(costly, "--shards", "2", "--timings", "timings")] == ["a", "b,c,d,e"]


@pytest.mark.parametrize(
    ("timings", "line"),
    [("a,n/a\nb,1\n", 1), ("a\nb,1\n", 1), ("op,seconds\na,\nb,1\n", 2), ("op\tseconds\nb\t1\na\t1,5\n", 3)],
)
def test_a_row_without_seconds_is_not_taken_for_the_header(costly, timings, line):
    costly.write("timings", timings)
    (warning,) = costly.error("matrix", "--timings", "timings", status=0).splitlines()
    assert f"timings:{line}: warning: no operator and seconds" in warning


@pytest.mark.parametrize(
    "timings", ["", "op,seconds\n", "a;1.400\nb;120,5\n", "a,nan\nb,-1\n", "--main_func=a --exe_time=soon"]
)
def test_timings_without_a_usable_line(costly, timings):
    costly.write("timings", timings)
    assert "no usable line" in costly.error("matrix", "--timings", "timings")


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
    assert r"| ascend950 | 1 | 1 kernel binaries | a\|\*b\* |" in summary.read_text()
    assert "GITHUB_OUTPUT" in tree.error("matrix", "--github-output")


def test_swaps_mend_what_largest_first_leaves_uneven():
    assert balance({"a": 3, "b": 3, "c": 2, "d": 2, "e": 2}, 2) == [["a", "b"], ["c", "d", "e"]]


def test_shards_hold_each_name_once_and_are_near_the_bound():
    chance = random.Random(1)
    for _ in range(100):
        costs = {f"op{each}": int(chance.lognormvariate(1, 1.3)) for each in range(chance.randint(1, 200))}
        count = chance.randint(1, 10)
        shards = balance(costs, count)
        assert all(shards)
        assert len(shards) == min(count, len(costs))
        assert sorted(name for each in shards for name in each) == sorted(costs)
        assert shards == balance(dict(reversed(costs.items())), count)
        if len(costs) >= 10 * count:
            assert sum(costs[each] for each in shards[0]) <= 1.02 * lower_bound(costs, count) + 1
