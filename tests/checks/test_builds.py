"""Rules that depend on how the build works, or on other repositories."""

import json
import shutil

import pytest

from tests.support.tree import PROJECT, Tree, add, definition

BY_HAND = "target_sources(host_tiling_obj PRIVATE op_host/arch35/new_tiling.cpp)"


def sample(tmp_path, name):
    return Tree(shutil.copytree(PROJECT / "fixtures" / name, tmp_path / name))


def rules(tree, *arguments):
    return sorted(
        {
            finding["rule"]
            for finding in json.loads(tree.run("check", "--format", "json", *arguments).stdout)["findings"]
            if finding["rule"] != "not-built"  # The samples' builds add no new category.
        }
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nn-demo", ["binary-config-name", "definition-name", "unknown-soc", "unpaired-tiling-dir"]),
        ("transformer-demo", []),
    ],
)
def test_a_rule_is_quiet_where_the_build_does_not_work_that_way(tmp_path, name, expected):
    tree = sample(tmp_path, name)
    tree.write("nn/new/op_host/other_def.cpp", definition(add("ascend950", "ascend910b"), "New"))
    tree.write("nn/new/op_host/config/ascend950/other_binary.json", '{"op_type": "New"}')
    tree.write("nn/new/CMakeLists.txt", f"add_modules_sources(COMPUTE_UNIT x TILING_DIR a)\n{BY_HAND}")
    assert rules(tree, "--ignore", "missing-binary") == expected


def test_one_table_may_pick_no_tiling_for_a_soc(tmp_path):
    tree = sample(tmp_path, "transformer-demo")
    tree.operator("attention/rope", add("ascend950", "ascend910b"))
    [line] = tree.lines("check", status=1)
    assert "ascend910b is registered, but the build compiles no tiling" in line
    assert "TILING_DIR" not in line


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("NPU_ARCH dav_3510 TILING_DIR arch35", []),
        ("COMPUTE_UNIT ascend950 dav_2201 TILING_DIR arch35 arch22", []),
        ("COMPUTE_UNIT dav_3510 TILING_DIR arch35", ["unread-tiling-key"]),
        ("NPU_ARCH ascend950 TILING_DIR arch35", ["unread-tiling-key"]),
        ("COMPUTE_UNIT ascend950 ascend950 TILING_DIR arch35 more", ["unread-tiling-key"]),
        ("NPU_ARCH dav_3510 ascend950 TILING_DIR arch35 more", ["shadowed-tiling-entry"]),
    ],
)
def test_keys_are_read_as_the_builds_macro_reads_them(tmp_path, keys, expected):
    tree = sample(tmp_path, "nn-demo")
    tree.operator("nn/new", add("ascend950"), cmake=f"add_modules_sources(OPTYPE new {keys})")
    tree.write("nn/new/op_host/new_tiling.cpp")
    assert rules(tree, "nn/new") == expected


def test_the_keys_of_a_file_that_the_build_never_enters_do_not_count(tree):
    tree.operator("nn/new", add("ascend950"), cmake="add_modules_sources(OPTYPE new)")
    tree.write("nn/new/op_host/arch35/new_tiling.cpp")
    keys = "COMPUTE_UNIT ascend950 typo TILING_DIR arch35 arch35"
    tree.write("nn/new/op_host/CMakeLists.txt", f"add_modules_sources({keys})")
    assert rules(tree) == ["no-tiling-source"]
    tree.write("nn/new/CMakeLists.txt", "add_subdirectory(op_host)")
    assert rules(tree) == ["unknown-soc"]


def test_a_build_may_take_a_binary_config_in_place_of_a_registration(tmp_path):
    tree = sample(tmp_path, "nn-demo")
    tree.write("activation/swish/op_host/config/ascend310p/swish_binary.json", '{"op_type": "Swish"}')
    tree.write("opscan.toml", '[ci]\nlist-files = ["lists.sh"]')
    tree.write("lists.sh", "# opscan: builds=310p\nOPS=(swish)")
    select = "--select=unused-binary-config,listed-but-not-registered"
    [line] = tree.lines("check", select)
    assert line.startswith("lists.sh:2: warning: swish is listed for ascend310p")


def test_a_build_below_the_root_has_its_own_kernel_options(tmp_path):
    tree = sample(tmp_path, "downstream-demo")
    file = "csrc/scripts/kernel/binary_config/ascendc_config.json"
    tree.write(file, '[{"name": "ExpertGate", "compute_units": ["ascend91b"]}]')
    assert rules(tree) == rules(tree, file) == rules(tree, "csrc/moe") == ["unknown-soc"]
    assert rules(tree, "csrc/attention") == []


@pytest.fixture
def library(tree):
    tree.operator("math/abs", add("ascend950", "ascend910b"))
    tree.operator("math/neg", add("ascend910b"))
    tree.operator("math/cos", add("ascend950"))
    other = Tree(tree.root.parent / "library")
    other.operator("unary/absolute", add("ascend950", "mc62"), type="Abs")
    other.operator("unary/neg", add("ascend950"))
    other.operator("experimental/unary/cos", add("ascend950"))
    return other


def test_a_type_that_another_repository_has_for_the_same_soc(tree, library):
    [line] = tree.lines("check", "--against", "../library", "--against", str(library.root))
    assert line.startswith("math/abs/op_host/abs_def.cpp:")
    assert f"Abs is also defined by unary/absolute in {library.root}, for ascend950, so" in line
    assert tree.output("check", "--against", "../library", "math/neg") == ""


def test_what_accepts_a_shadowed_type_is_not_unused_in_a_run_without_the_other_repository(tree, library):
    tree.output("check", "--against", "../library", "--write-baseline", "known.json")
    assert "shadows-operator" in tree.read("known.json")
    tree.replace("math/neg/op_host/neg_def.cpp", "OP_ADD(Neg);", "OP_ADD(Neg); // opscan: ignore=shadows-operator")
    assert tree.output("check", "--baseline", "known.json") == ""


def test_what_is_undecided_in_the_other_repository_counts_for_the_same_types(tree, library):
    undecided = 'AICore().AddConfig(getenv("SOC"));'
    library.operator("unary/sign", undecided)
    tree.output("check", "--against", "../library")
    library.operator("unary/neg", undecided)
    assert f"{library.root}/unary/neg/op_host/neg_def.cpp:5: problem" in tree.error(
        "check", "--against", "../library", status=3
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--against", "gone"], "--against gone: the root gone is not a directory"),
        (["--against", "."], "the repository that is being checked"),
        (["--against", ""], "--against is empty"),
        (["--against", "math/abs/op_host"], "no operators"),
        (["--select", "shadows-operator"], "add --against DIR"),
    ],
)
def test_bad_use_of_against(tree, library, arguments, message):
    assert message in tree.error("check", *arguments)


@pytest.mark.parametrize(("name", "expected"), [("nn-demo", ["definition-name"]), ("transformer-demo", [])])
def test_a_definition_whose_name_lost_its_suffix(tmp_path, name, expected):
    tree = sample(tmp_path, name)
    tree.write("nn/new/op_host/new_define.cpp", definition(add("ascend950"), "New"))
    findings = json.loads(tree.run("check", "--ignore", "not-built", "nn/new", "--format", "json").stdout)["findings"]
    assert [finding["rule"] for finding in findings] == expected


def test_an_option_behind_the_type_is_no_type(tree):
    cmake = "add_ops_compile_options(OP_NAME Pick --cce-auto-sync=off OPTIONS -O2)"
    tree.operator("math/pick", add("ascend950"), cmake)
    assert tree.output("check") == ""


@pytest.mark.parametrize(("directory", "expected"), [("tests", []), ("op_host", ["malformed-file"])])
def test_the_cmake_of_an_operators_tests_is_judged_only_if_named(tree, directory, expected):
    tree.operator("math/abs", add("ascend950"), cmake=f"if(BENCHMARK)\nadd_subdirectory({directory})\nendif()\n")
    tree.write(f"math/abs/{directory}/CMakeLists.txt", "if(")
    assert rules(tree) == expected
    assert tree.output("check", f"math/abs/{directory}/CMakeLists.txt", status=1).count("[malformed-file]") == 1
