"""What users stored with the first release still opens, whole.

Release cafb19d read the config and the pack in format-1/, and wrote the baseline there for the faults below.
Never edit those files: users have files like them.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.tree import add, by_arch

STORED = Path(__file__).with_name("format-1")


def add_faults(tree):
    tree.write("shared/include/chip.h", "#define ADD_CHIP AICore().AddConfig(CHIP)\n")
    tree.operator("math/configured", "ADD_CHIP;", before='#include "chip.h"\n')
    for path in ("math/typo", "math/ignored", "math/excluded", "math/old_abs", "math/legacy/abs"):
        tree.operator(path, add("ascend905"))
    tree.operator("math/twice", add("ascend950", "ascend950") + by_arch("DAV_9999"))
    tree.operator("math/undecided", 'AICore().AddConfig(getenv("SOC"));')
    tree.operator("math/unequal", add("ascend950"), cmake="add_all_modules_sources(COMPUTE_UNIT ascend950)")
    tree.replace("math/outer/op_host/outer_def.cpp", '"ascend950"', '"ascend310p"')
    tree.write("math/outer/README.md", "| Atlas 推理系列产品 | × |\n")
    tree.write("math/twice/op_host/config/ascend950/twice_binary.json", '{"op_type": "Other", "op_list": []}')
    tree.write("math/twice/op_host/config/ascend910b/twice_binary.json", "{")
    code = "void f() { open(path); ACQUIRE(a); RELEASE(0, b); REGISTER(Key::K); REGISTER(K); }\n"
    tree.write("common/io.cc", code)
    tree.write("common/allowed.cc", "void g() { open(path); }\n")
    tree.write("third_party/io.cc", code)


@pytest.fixture
def stored(demo):
    shutil.copytree(STORED, demo.root, dirs_exist_ok=True)
    add_faults(demo)
    return demo


def test_the_baseline_accepts_exactly_what_it_did(stored):
    entries = json.loads(stored.read("baseline.json"))["entries"]
    assert {"raw-open", "lock-without-unlock", "duplicate-key", "unknown-soc"} < {entry["rule"] for entry in entries}
    assert stored.output("check") == ""
    stored.output("check", "--write-baseline", "again.json")
    again = json.loads(stored.read("again.json"))["entries"]
    # An entry that is written now also says how bad the finding was.
    assert [{key: new[key] for key in old} for old, new in zip(entries, again, strict=True)] == entries


def test_the_config_steers_the_scan(stored):
    socs = {row["name"]: row["socs"] for row in stored.json("list", "--lenient")["operators"]}
    assert socs["configured"] == ["ascend910_55"]
    assert socs["concat"] == ["ascend950", "ascend951"]
    assert "ascend950" not in socs["hard_swish"]
    assert {"old_abs", "abs"}.isdisjoint(socs)


def test_the_config_steers_ci(stored):
    groups = json.loads(stored.output("gen-ops-soc", "--soc", "950", "--groups", "2", "--lenient"))
    assert groups[0] == ["stack"]
    stored.write("math/lerp/notes/x.txt")
    assert stored.lines("affected", *stored.changed("math/lerp/notes/x.txt")) == []
    assert "math/cumsum" in stored.lines("affected", "--lenient", *stored.changed("tools/build.py"))
    commands = stored.output("gen-ci-cmd", *stored.changed("README.md"))
    assert "--ops=outer" in commands
    assert "--soc=ascend950" in commands
    stored.commit("trunk")
    assert stored.lines("affected") == []
