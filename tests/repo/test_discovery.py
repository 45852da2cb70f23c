"""No operator drops out in silence, wherever it lies."""

import re
import shlex

import pytest

from tests.support.tree import add, definition

A5 = add("ascend950")


def names(tree, *flags, **options):
    return tree.lines("supports", "--soc", "ascend950", *flags, **options)


def uncounted(tree):
    return {entry["file"]: entry for entry in tree.json("info")["uncounted"]}


@pytest.mark.parametrize("category", ["framework", "op_api", "op_graph", "op_kernel", "nn/framework"])
def test_category_with_the_name_of_an_operators_part(tree, category):
    tree.operator("math/other", A5)
    tree.operator(f"{category}/pick", A5)
    assert names(tree) == ["other", "pick"]
    assert tree.json("info")["operators"]["without_definition"] == 0
    assert names(tree, f"{category}/pick/op_host/pick_def.cpp") == [f"{category}/pick/op_host/pick_def.cpp"]
    assert tree.lines("affected", *tree.changed(f"{category}/pick/op_kernel/pick.cpp")) == [f"{category}/pick"]


@pytest.mark.parametrize("name", ["build", "common", "framework"])
def test_operator_with_a_reserved_name(tree, name):
    tree.operator("math/other", A5)
    tree.operator(f"math/{name}", A5)
    assert names(tree) == [name, "other"]


def test_a_framework_directory_beside_operators_is_no_operator(tree):
    tree.write("ops/framework/module.cc")
    tree.operator("ops/src/pick", A5)
    tree.write("ops/src/launched/op_kernel/launched.cpp")
    tree.write("math/plugin_only/framework/plugin.cpp")
    tree.write("math/plugin_only/tests/ut/op_host/test.cpp")
    changed = ["ops/src/launched/op_kernel/launched.cpp", "math/plugin_only/framework/plugin.cpp"]
    assert tree.lines("affected", *tree.changed(*changed)) == ["math/plugin_only", "ops/src/launched"]


def test_flat_project_that_is_the_experimental_tree(tree):
    tree.operator("math/other", A5)
    tree.write("experimental/op_host/pick.cpp", definition(A5, "Pick"))
    assert (names(tree), names(tree, "--experimental")) == (["other"], ["pick"])


def test_host_directory_without_underscore(tree):
    tree.write("src/nn/pick/ophost/pick_def.cpp", definition(A5, "Pick"))
    tree.write("src/nn/pick/ophost/CMakeLists.txt", "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)")
    assert tree.lines("list") == ["pick\tsrc/nn/pick\tascend950"]
    assert tree.lines("tiling", "--soc", "950", "pick") == ["arch35"]
    assert tree.json("info")["host_directories"] == ["ophost"]


@pytest.mark.parametrize("version", ["v220", "c310", "legacy"])
def test_operator_is_not_named_after_its_version(tree, version):
    tree.write(f"ops/pick/{version}/op_host/pick_def.cpp", definition(A5, "Pick"))
    assert tree.lines("list") == [f"pick\tops/pick/{version}\tascend950"]
    assert names(tree, "pick") == ["pick"]


def test_versions_share_the_files_above_them(tree):
    tree.write("ops/pick/v220/op_host/pick_def.cpp", definition(add("ascend910b"), "Pick"))
    tree.write("ops/pick/c310/op_host/pick_def.cpp", definition(A5, "Pick"))
    tree.operator("ops/other", A5)
    tree.write("ops/pick/run.sh")
    assert tree.lines("affected", *tree.changed("ops/pick/run.sh")) == ["ops/pick/c310", "ops/pick/v220"]


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("math/pick/op_host/common/pick_def.cpp", "not looked for in math/pick/op_host/common/"),
        ("math/pick/op_host/op_api/pick_def.cpp", "not looked for in math/pick/op_host/op_api/"),
        ("math/pick/op_host/tests/pick_def.cpp", "not looked for in math/pick/op_host/tests/"),
        ("math/pick/op_host/pick_def.CPP", "not in lower case"),
        ("math/pick/op_graph/pick_def.cpp", "outside math/pick/op_host/"),
        ("math/pick/op_kernel_aicpu/pick_def.cpp", "outside math/pick/op_host/"),
        ("math/pick/host/pick_def.cpp", "in no op_host/"),
        ("common/pick/op_host/pick_def.cpp", "named common/"),
    ],
)
def test_definition_in_an_odd_place_is_named(tree, file, reason):
    tree.operator("math/other", A5)
    tree.write(file, definition(A5, "Pick"))
    entry = uncounted(tree)[file]
    assert (entry["line"], entry["suspect"]) == (10, True)
    assert reason in entry["reason"]
    # Without a part such as op_host/, the directory is no operator, and the name is unknown.
    status = 1 if file.startswith("math/pick/op_") else 2
    assert f"{file} is not counted" in tree.error("supports", "--soc", "950", "pick", status=status)


def test_definition_in_a_tiling_file_is_named(tree):
    tree.operator("math/pick", A5)
    tree.write("math/pick/op_host/pick_tiling.cpp", definition(A5, "PickGrad"))
    assert uncounted(tree)["math/pick/op_host/pick_tiling.cpp"]["suspect"]


def test_samples_and_mere_mentions_are_not_suspect(tree):
    tree.operator("math/pick", A5, before='#include "made.h"\n')
    tree.write("math/pick/op_host/made.h", "#define MAKE(T) \\\n  OP_ADD(T)\n")
    tree.write("math/pick/op_api/notes.cpp", '// OP_ADD(Pick)\nconst char* text = "OP_ADD(Pick)";\n')
    harmless = [
        "examples/sample/op_host/sample_def.cpp",
        "math/pick/op_kernel_aicpu/pick_aicpu_def.cpp",
        "math/pick/tests/ut/pick_def.cpp",
    ]
    for file in harmless:
        tree.write(file, definition("", "Pick"))
    assert {file: entry["suspect"] for file, entry in uncounted(tree).items()} == dict.fromkeys(harmless, False)


@pytest.mark.parametrize("place", ["moe/3rd", "3rdparty", "extern/library", "copied"])
def test_vendored_operators_are_not_the_repositorys_own(tree, place):
    tree.write(".gitmodules", '[submodule "library"]\r\n\tpath = "extern/library/" ; a note\r\n')
    tree.write("opscan.toml", '[layout]\nvendored = ["copied"]')
    tree.operator("moe/own", A5)
    tree.operator(f"{place}/copy", A5)
    assert names(tree) == ["own"]
    assert place in tree.json("info")["vendored"]
    assert names(tree, f"{place}/copy") == [f"{place}/copy"]
    assert "is vendored" in tree.error("supports", "--soc", "950", "copy")
    assert "copy" not in tree.output("matrix", *tree.changed(f"{place}/copy/op_host/copy_def.cpp"))
    assert [entry["type"] for entry in tree.json("scan")["definitions"]].count("Copy") == 1


@pytest.mark.parametrize(
    "link", ["math/pick/op_host", "math/pick/op_host/arch35", "math/pick/op_host/pick.cpp", "math/pick", "nn"]
)
def test_broken_link_is_a_problem_until_it_is_skipped(tree, link):
    tree.operator("math/other", A5)
    (tree.root / link).parent.mkdir(parents=True, exist_ok=True)
    (tree.root / link).symlink_to("absent")
    done = tree.run("supports", "--soc", "950")
    assert (done.returncode, done.stdout) == (3, "other\n")
    assert f"{link}:1: problem: this link leads to" in done.stderr
    assert names(tree, "other") == ["other"]
    tree.write("opscan.toml", f'skip-dirs = ["{link}"]')
    assert names(tree) == ["other"]


def test_broken_link_to_a_file_or_to_build_output_hides_nothing(tree):
    tree.operator("math/other", A5)
    for link in ("compile_commands.json", "build", "build_out", "math/other/data"):
        (tree.root / link).symlink_to("absent")
    assert names(tree) == ["other"]


def test_sparse_checkout(tree):
    tree.operator("math/away", A5)
    tree.operator("nn/here", A5)
    tree.commit()
    tree.git("sparse-checkout", "set", "nn")
    done = tree.run("supports", "--soc", "950")
    assert (done.returncode, done.stdout) == (3, "here\n")
    assert "math/away:1: problem: this sparse checkout" in done.stderr
    assert names(tree, "here") == ["here"]
    assert "sparse checkout leaves out math/away" in tree.error("supports", "--soc", "950", "away")
    assert names(tree, "--rev", "HEAD") == ["away", "here"]


def test_sparse_checkout_of_a_kernel_alone(tree):
    tree.operator("math/pick", A5)
    tree.write("math/pick/op_kernel/pick.cpp")
    tree.commit()
    tree.git("sparse-checkout", "set", "math/pick/op_kernel")
    assert "math/pick/op_host:1: problem" in tree.error("supports", "--soc", "950", "pick", status=3)


def test_very_deep_paths(tree):
    tree.operator("math/pick", A5)
    deep = "a/" * 2000 + "x.cpp"
    assert tree.lines("affected", *tree.changed(f"math/pick/{deep}", deep)) == ["math/pick"]
    assert "unknown operator" in tree.error("supports", "--soc", "950", deep)
    tree.operator("b/" * 600 + "deep", A5)
    assert names(tree) == ["deep", "pick"]


@pytest.mark.parametrize("command", [("supports", "--soc", "950"), ("list",), ("scan",), ("matrix",)])
@pytest.mark.parametrize("has_other_operator", [False, True])
def test_question_that_meets_no_definition_names_the_one_that_is_skipped(tree, command, has_other_operator):
    tree.write("examples/project/op_host/pick.cpp", definition(A5, "Pick"))
    if has_other_operator:
        tree.write("tools/adapter/op_api/adapter.cpp")
    assert "examples/project/op_host/pick.cpp is not counted" in tree.error(*command)


def test_both_remedies_for_a_project_under_examples_work(tree):
    tree.write("examples/project/op_host/pick.cpp", definition(A5, "Pick"))
    tree.write("examples/sample/op_host/sample.cpp", definition(A5, "Sample"))
    said = tree.error("list")
    assert names(tree, *shlex.split(re.search(r"--root .*", said)[0])) == ["pick"]
    tree.write("opscan.toml", "[layout]\n" + re.search(r"operator-dirs = \[.*?\]", said)[0])
    assert names(tree) == ["pick"]
    assert tree.lines("affected", *tree.changed("examples/project/op_kernel/pick.cpp")) == [
        "examples/project/op_host/pick.cpp"
    ]


def test_remedy_for_an_unknown_host_directory_works(tree):
    tree.write("nn/pick/host/pick_def.cpp", definition(A5, "Pick"))
    tree.write("opscan.toml", "[layout]\n" + re.search(r"host-dirs = \[.*?\]", tree.error("list"))[0])
    assert names(tree) == ["pick"]


def test_tree_without_definitions_points_to_the_other(tree):
    file = tree.operator("math/pick", A5)
    assert "leave out --experimental" in tree.error("supports", "--soc", "950", "--experimental")
    file.unlink()
    tree.operator("experimental/math/pick", A5)
    assert "add --experimental" in tree.error("list")


@pytest.mark.parametrize("file", ["common/pick/op_host/pick_def.cpp", "math/pick/op_graph/pick_def.cpp"])
def test_matrix_warns_of_a_definition_that_is_not_counted(tree, file):
    tree.operator("math/abs", add("ascend950"))
    tree.write(file, definition(add("ascend950"), "Pick"))
    for arguments in ((), tree.changed(file)):
        assert f"{file}:" in tree.error("matrix", *arguments, status=0)


def test_a_list_of_operators_warns_of_a_project_deep_in_shared_code(tree):
    tree.operator("math/abs", A5)
    tree.write("ops/common/op_host/tiling.cpp", "int Shared();")
    tree.write("ops/common/util/op_host/tiling.cpp", "int Shared();")
    tree.write("ops/common/kernels/flat/op_host/pick.cpp", definition(A5, "Pick"))
    (warning,) = tree.error("supports", "--soc", "950", status=0).splitlines()
    assert warning.startswith("ops/common/kernels/flat/op_host/pick.cpp:1: warning")
    tree.write("opscan.toml", '[layout]\noperator-dirs = ["ops/common/kernels/flat"]')
    assert 'operator-dirs = ["ops/common/kernels/flat"]' in warning
    assert names(tree) == ["abs", "pick"]


def test_matrix_warns_of_a_soc_that_is_registered_under_its_old_name(tree):
    tree.operator("math/abs", add("ascend910_95"))
    assert "does not register ascend950" in tree.error("matrix", "--soc", "950", status=0)


def test_a_host_directory_of_another_name_is_told_to_take_the_usual_one(tree):
    tree.operator("math/abs", add("ascend950"))
    tree.write("math/pick/host/pick_def.cpp", definition(add("ascend950"), "Pick"))
    assert "move it into math/pick/op_host/" in tree.output("check")
