import pytest

from tests.support.tree import FLAT, add, definition


def names(tree, *flags):
    return tree.lines("supports", "--soc", "ascend950", *flags)


def test_nested_and_deep_operators_but_no_samples(tree):
    for path in ("math/a", "csrc/attention/deep/b", "examples/c", "math/common/d", "math/a/tests/ut", ".cache/e"):
        tree.operator(path, add("ascend950"))
    tree.write("math/f/op_host/arch35/f_def.cpp", definition(add("ascend950"), "F"))
    tree.write("math/g/op_kernel_aicpu/g_aicpu_def.cpp", definition("", "G"))
    assert names(tree) == ["a", "b", "f"]


def test_namesakes_in_the_two_trees_stay_apart(tree):
    tree.operator("math/a", add("ascend910b"))
    tree.operator("experimental/math/a", add("ascend950"))
    assert (names(tree), names(tree, "--experimental")) == ([], ["a"])
    assert names(tree, "experimental/math/a") == ["experimental/math/a"]
    assert tree.lines("supports", "--soc", "ascend950", "a", status=1) == []


def test_flat_project(tree):
    assert names(tree, "--root", FLAT) == ["rotary_kv_cache"]
    assert tree.lines("supports", "--root", FLAT, "--soc", "910b", "rotary_embed") == ["rotary_embed"]


def test_alternatives_are_one_operator_and_names_come_once(tree):
    tree.write("one/op_host/x.cpp", definition(add("ascend910b"), "DispatchFFNCombine"))
    tree.write("one/op_host/a5/x.cpp", definition(add("ascend950"), "DispatchFFNCombine"))
    tree.write("two/op_host/any.cpp", definition(add("ascend950"), "DispatchFFNCombine"))
    assert [row["socs"] for row in tree.json("list")["operators"]] == [["ascend910b", "ascend950"], ["ascend950"]]
    assert names(tree) == ["dispatch_ffn_combine"]


def test_second_definition_beside_a_def_file_makes_it_flat(tree):
    tree.operator("math/a", add("ascend950"))
    tree.write("math/a/op_host/make.h", "#define MAKE(T) struct T : OpDef { T(const char* n) : OpDef(n) {"
               'AICore().AddConfig("ascend950"); } }; OP_ADD(T)\n')  # fmt: skip
    tree.write("math/a/op_host/more.cpp", '#include "make.h"\nMAKE(Other);')
    assert names(tree) == ["a", "other"]


def test_broken_file_in_a_flat_project_leaves_the_others_answered(tree):
    tree.write("op_host/good.cpp", definition(add("ascend950"), "Good"))
    tree.write("op_host/bad.cpp", definition(add("ascend950"), "Bad")[:-25])
    done = tree.run("supports", "--soc", "ascend950")
    assert (done.returncode, done.stdout) == (3, "good\n")
    assert "op_host/bad.cpp:" in done.stderr


def test_skipped_directories(tree):
    for path in ("math/a", "vendor/b", "math/old/c"):
        tree.operator(path, add("ascend950"))
    tree.write("opscan.toml", 'skip-dirs = ["vendor", "math/old"]')
    assert names(tree) == ["a"]


def test_links_that_loop_or_dangle(tree):
    tree.operator("math/a", add("ascend950"))
    for link, target in (
        ("math/up", ".."),
        ("math/a/op_host/up", ".."),
        ("math/self", "self"),
        ("math/a/op_host/x.cpp", "gone"),
    ):
        (tree.root / link).symlink_to(target)
    assert names(tree) == ["a"]
    (tree.write("math/b/op_host/x").parent / "b_def.cpp").symlink_to("gone")
    assert "math/b/op_host/b_def.cpp:1" in tree.error("supports", "--soc", "ascend950", status=3)


@pytest.mark.parametrize("mark", ["opscan.toml", ".git/HEAD"])
def test_root_is_found_upwards(tree, mark):
    (tree.root / "opscan.toml").unlink()
    tree.write(mark)
    tree.operator("math/a", add("ascend950"))
    assert tree.lines("supports", "--soc", "950", ".", cwd="math/a") == ["."]
    assert tree.lines("list", cwd="math/a/op_host") == ["a\tmath/a\tascend950"]


def test_root_without_operators_is_an_error(tree):
    assert "no operators under" in tree.error("supports", "--soc", "ascend950")
    assert "not a directory" in tree.error("list", "--root", "nowhere")
