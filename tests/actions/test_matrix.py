import json

import pytest

from tests.actions.runner import run_action


def jobs(checkout, **inputs):
    run = run_action("matrix", checkout, root="ops", **inputs)
    assert run.status == 0, run.log
    included = json.loads(run.outputs["matrix"])["include"]
    assert run.outputs["empty"] == ("false" if included else "true")
    return included


@pytest.mark.parametrize("is_commit", [False, True])
def test_shallow_clone(tree, checkout, is_commit):
    base = tree.git("rev-parse", "master").strip() if is_commit else "master"
    assert jobs(checkout, base=base) == [{"soc": "ascend950", "shard": 1, "ops": "outer"}]


def test_empty_matrix(checkout):
    checkout.write("list.txt", "README.md\n")
    assert jobs(checkout, file_list="list.txt") == []


def test_new_branch_covers_everything(checkout):
    included = jobs(checkout, base="0" * 40, socs="950, 310p\n", shards="2")
    assert [job["soc"] for job in included] == ["ascend310p"] * 2 + ["ascend950"] * 2


def test_missing_base_fails(checkout):
    run = run_action("matrix", checkout, root="ops", base="nowhere")
    assert run.status != 0
    assert "nowhere" in run.log


def test_kinds(checkout):
    checkout.write("list.txt", "math/outer/tests/test_outer.cpp\n")
    assert jobs(checkout, file_list="list.txt", kinds="kernel, build") == []
    assert [job["ops"] for job in jobs(checkout, file_list="list.txt", kinds="host test")] == ["outer"]


def test_only_the_workflow_can_allow_an_outside_directory(checkout, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "chip.h").write_text('#define CHIP "ascend910b"\n')
    checkout.operator("ops/math/linked", "this->AICore().AddConfig(CHIP);", before='#include "chip.h"\n')
    (checkout.root / "ops/math/linked/op_host/chip.h").symlink_to(tmp_path / "outside" / "chip.h")
    checkout.write("ops/opscan.toml", f'allow-dirs = ["{tmp_path / "outside"}"]')
    run = run_action("matrix", checkout, root="ops")
    assert (run.status, "leads out of the work tree" in run.log) == (3, True)
    assert "linked" in jobs(checkout, socs="910b", allow_dirs=str(tmp_path / "outside"))[0]["ops"]
