"""`check --base`: only the findings that the merge base does not have."""

import json

import pytest

from tests.signatures.definitions import parameter
from tests.support.tree import add, definition

DEF = "math/abs/op_host/abs_def.cpp"
OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
BAD_KEY = "add_modules_sources(COMPUTE_UNIT ascend91 TILING_DIR a)"


def new(tree, *arguments, **options):
    done = tree.run("check", "--base", "master", "--format", "json", *arguments, **options)
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "error" for finding in findings), done.stderr
    return [f"{finding['file']}:{finding['line']} {finding['rule']}" for finding in findings]


def branch_off(tree):
    tree.commit()
    tree.git("checkout", "-q", "-B", "topic")


@pytest.fixture
def faulty(tree):
    tree.operator("math/abs", add("ascend95"), cmake=BAD_KEY)
    tree.operator("math/neg", add("ascend950"))
    branch_off(tree)
    return tree


def test_old_findings_are_counted_but_not_reported(faulty):
    faulty.operator("math/abs", "\n\n" + add("ascend950", "ascend95"))
    assert "and 2 from before the change" in faulty.error("check", "--base", "master", "--strict", status=0)
    faulty.operator("math/neg", add("ascend95"))
    assert new(faulty) == new(faulty, "math/neg") == ["math/neg/op_host/neg_def.cpp:5 unknown-soc"]
    assert new(faulty, "math/abs") == []


def test_of_two_findings_that_are_alike_the_added_one_is_reported(faulty):
    faulty.operator("math/abs", add("ascend95", config="other") + add("ascend95"))
    assert new(faulty, "--select", "unknown-soc") == [f"{DEF}:5 unknown-soc"]


def test_what_the_base_branch_did_later_does_not_count(faulty):
    faulty.git("checkout", "-q", "master")
    faulty.operator("math/abs", add("ascend950"), cmake="")
    faulty.operator("math/neg", add("x"))
    faulty.commit()
    faulty.git("checkout", "-q", "topic")
    faulty.operator("math/neg", add("x"))
    assert new(faulty) == ["math/neg/op_host/neg_def.cpp:5 unknown-soc"]


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("target", ["unary/abs", "experimental/math/abs", "math/absolute"])
def test_a_moved_operator_has_no_new_findings(faulty, target, is_committed):
    name = target.rpartition("/")[2]
    (faulty.root / target).parent.mkdir(parents=True, exist_ok=True)
    moved = (faulty.root / "math/abs").rename(faulty.root / target)
    (moved / "op_host/abs_def.cpp").rename(moved / f"op_host/{name}_def.cpp")
    if is_committed:
        faulty.commit()
    assert new(faulty) == new(faulty, target) == []
    faulty.operator(target, add("ascend95", "x"), type="Abs")
    assert new(faulty) == [f"{target}/op_host/{name}_def.cpp:6 unknown-soc"]


def test_a_misnamed_definition_stays_old_when_its_directory_is_renamed_again(tree):
    tree.write("math/abs_v2/op_host/abs_def.cpp", definition(add("ascend950"), "Abs"))
    branch_off(tree)
    tree.git("mv", "math/abs_v2", "math/abs_v3")
    assert new(tree) == []


def test_a_copy_or_another_operator_with_the_same_fault_is_new(faulty):
    faulty.operator("experimental/math/abs", add("ascend95"))
    assert new(faulty) == ["experimental/math/abs/op_host/abs_def.cpp:5 unknown-soc"]
    faulty.call("rm", "-r", "experimental", "math/abs")
    faulty.operator("math/sign", add("ascend95"))
    assert new(faulty) == ["math/sign/op_host/sign_def.cpp:5 unknown-soc"]


def test_a_finding_that_names_the_type_stays_old_when_the_type_is_renamed(tree):
    no_soc = "this->AICore().SetTiling(Tiling);"
    tree.operator("math/abs", no_soc)
    tree.operator("math/neg", add("ascend950"))
    branch_off(tree)
    tree.operator("math/abs", no_soc, type="AbsV2")
    assert new(tree) == []
    tree.operator("math/neg", no_soc, type="NegV2")
    assert new(tree) == ["math/neg/op_host/neg_def.cpp:9 no-soc"]


def test_a_renamed_file_of_a_flat_project(tree):
    tree.write("op_host/first.cpp", definition(add("x"), "Abs"))
    tree.write("op_host/second.cpp", definition(add("ascend950"), "Neg"))
    branch_off(tree)
    tree.git("mv", "op_host/first.cpp", "op_host/abs.cpp")
    assert new(tree) == new(tree, "op_host/abs.cpp") == []


def test_findings_of_packs_follow_their_files(tree):
    tree.write("src/a.cc", "void f() {\ndlclose(h);\n}")
    branch_off(tree)
    tree.git("mv", "src", "lib")
    assert new(tree, "--pack", "hccl") == []
    tree.git("mv", "lib/a.cc", "lib/loader.cc")
    tree.write("lib/b.cc", "void g() { dlclose(h); }")
    assert new(tree, "--pack", "hccl") == ["lib/b.cc:1 raw-dl-call"]


def test_a_change_outside_the_operator_can_make_its_finding_new(tree):
    tree.write("opscan.toml", 'extra-socs = ["chip9"]')
    tree.operator("math/abs", add("chip9"))
    tree.write(OPTIONS, '[{"name": "Abs", "compute_units": ["gone"]}]')
    branch_off(tree)
    tree.write("opscan.toml", "")
    assert new(tree) == [f"{DEF}:5 unknown-soc"]


def test_removing_a_suppression_makes_its_finding_new(tree):
    tree.operator("math/abs", "// opscan: ignore=unknown-soc\n" + add("x") + "int a; // opscan: ignore=unknown-arch")
    branch_off(tree)
    assert new(tree) == []
    tree.replace(DEF, "// opscan: ignore=unknown-soc", "")
    assert new(tree) == [f"{DEF}:6 unknown-soc"]


def test_a_baseline_entry_that_the_base_uses_hides_no_second_finding(faulty):
    faulty.output("check", "--write-baseline", "known.json")
    faulty.operator("math/abs", add("ascend95") + add("ascend95", config="other"))
    assert new(faulty, "--baseline", "known.json", "--select", "unknown-soc") == [f"{DEF}:6 unknown-soc"]
    faulty.operator("math/abs", add("ascend950"))
    assert new(faulty, "--baseline", "known.json") == ["known.json:5 unused-baseline-entry"]


def test_an_old_undecided_call_does_not_make_the_answer_incomplete(tree):
    tree.operator("math/abs", 'AICore().AddConfig(getenv("A"));')
    branch_off(tree)
    assert new(tree, "--select", "unknown-soc") == []
    tree.operator("math/neg", 'AICore().AddConfig(getenv("A"));')
    assert "neg_def.cpp:5: problem" in tree.error("check", "--base", "master", "--select", "unknown-soc", status=3)


def test_with_a_revision_and_a_root_below_the_top(tree):
    tree.operator("csrc/math/abs", add("x"))
    branch_off(tree)
    tree.git("mv", "csrc/math", "csrc/unary")
    tree.operator("csrc/unary/neg", add("y"))
    tree.commit()
    expected = ["unary/neg/op_host/neg_def.cpp:5 unknown-soc"]
    assert new(tree, "--root", "csrc") == expected
    tree.git("checkout", "-q", "master")
    assert new(tree, "--root", "csrc", "--rev", "topic") == expected


def test_every_finding_is_new_if_the_base_has_nothing_to_check(tree):
    branch_off(tree)
    tree.operator("csrc/math/abs", add("x"))
    assert new(tree) == [f"csrc/{DEF}:5 unknown-soc"]
    assert "every finding counts as new" in tree.error("check", "--base", "master", "--root", "csrc", status=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--base", "gone"], "git fetch origin gone:gone"),
        (["--base", ""], "--base is empty"),
        (["--base", "master", "--write-baseline", "known.json"], "cannot be combined"),
    ],
)
def test_bad_usage(faulty, arguments, message):
    assert message in faulty.error("check", *arguments)


def test_outside_git(tree):
    tree.operator("math/abs", add("ascend950"))
    assert "git cannot find the merge base" in tree.error("check", "--base", "master")


def test_the_summary_speaks_of_new_findings(faulty):
    assert "no new findings" in faulty.error("check", "--base", "master", status=0)


def write_binaries(tree, dtypes):
    entries = [{"inputs": [{"name": "x", "dtype": dtype}], "outputs": []} for dtype in dtypes.split()]
    tree.write("math/abs/op_host/config/ascend950/abs_binary.json", json.dumps({"op_type": "Abs", "op_list": entries}))


@pytest.fixture
def lacking(tree):
    """Its binary config lacks int8 and int32, and has a needless int64."""
    tree.operator("math/abs", parameter("Input", "x", "FLOAT16 FLOAT INT8 INT32") + add("ascend950"))
    write_binaries(tree, "float16 float32 int64")
    tree.output("check", "--write-baseline", "known.json")
    branch_off(tree)
    return tree


@pytest.mark.parametrize("accepting", [("--base", "master"), ("--baseline", "known.json")])
@pytest.mark.parametrize(
    ("dtypes", "worse"),
    [
        ("int64 float32 float16", {}),
        ("float16 float32 int8 int64", {}),
        ("float16 int64", {"missing-binary": "(float32)"}),
        ("float16 int8 int32 int64", {"missing-binary": "(float32)"}),
        ("float16 float32 int64 bool", {"unreachable-binary": "(bool)"}),
    ],
)
def test_an_old_finding_does_not_hide_that_it_got_worse(lacking, accepting, dtypes, worse):
    write_binaries(lacking, dtypes)
    findings = lacking.json("check", "--strict", *accepting, status=bool(worse))["findings"]
    assert {each["rule"]: each["message"].partition("new fault: ")[2] for each in findings} == worse


def test_an_entry_without_faults_accepts_any_unless_a_base_knows_better(lacking):
    stored = json.loads(lacking.read("known.json"))
    for entry in stored["entries"]:
        del entry["faults"], entry["severity"]
    lacking.write("known.json", json.dumps(stored))
    write_binaries(lacking, "float16 int64")
    check = ("check", "--strict", "--baseline", "known.json")
    assert lacking.output(*check) == ""
    assert "got worse" in lacking.output(*check, "--base", "master", status=1)
    lacking.output("check", "--write-baseline", "known.json")
    assert lacking.output(*check, "--base", "master") == ""


@pytest.mark.parametrize(
    ("file", "damage"),
    [("opscan.toml", "skipdirs = []"), (DEF, "\n<<<<<<< ours\n/*"), ("math/abs/CMakeLists.txt", "\nif(")],
)
def test_a_repair_passes_with_the_findings_that_it_uncovers(faulty, file, damage):
    sound = faulty.read(file)
    faulty.write(file, sound + damage)
    faulty.commit()
    faulty.git("branch", "-f", "master")
    faulty.write(file, sound)
    assert new(faulty) == []
    faulty.operator("math/abs", add("ascend95", "x"))
    assert new(faulty) == [f"{DEF}:6 unknown-soc"]
