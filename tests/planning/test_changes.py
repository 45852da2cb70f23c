"""How a change is named: by a list, or by git."""

import shlex
import shutil

import pytest

from tests.planning.answers import affected
from tests.support.tree import Tree

KERNEL = "math/lerp/op_kernel/lerp.cpp"


@pytest.mark.parametrize(
    "line",
    [
        " M math/lerp/op_kernel/lerp.cpp",
        "?? math/lerp/op_kernel/new.h",
        "D       math/lerp/op_kernel/gone.h",
        " math/lerp/op_kernel/lerp.cpp | 12 ++--",
        "README.md math/lerp/op_kernel/lerp.cpp",
        "math/lerp/op_kernel/lerp.cpp,build.sh",
        '["math/lerp/op_kernel/lerp.cpp"]',
        "fatal: bad revision 'origin/master'",
        "<html><body>404 Not Found</body></html>",
        '{"message":"Bad credentials"}',
        pytest.param("a/" * 20_000 + "x.cpp", id="too long"),
    ],
)
def test_a_line_that_is_no_path_is_refused(demo, line):
    assert "changes.txt:1: this line" in demo.error("affected", *demo.changed(line))


def test_deleted_files_may_have_had_odd_names(demo):
    assert affected(demo, "math/lerp/op_kernel/lerp.cpp - Copy", "docs/about build.sh") == ["math/lerp"]


def test_a_root_below_the_top_of_git(tree, demo):
    shutil.copytree(demo.root, tree.root / "src/ops")
    tree.commit()
    tree.write("src/ops/math/lerp/op_kernel/lerp.cpp")
    listed = tree.git("diff", "--name-only")
    assert tree.lines("affected", "-f", "-", input=listed, cwd="src/ops") == ["math/lerp"]
    as_in_a_hook = {"GIT_DIR": str(tree.root / ".git")}
    assert tree.lines("affected", "--root", "src/ops", env=as_in_a_hook) == ["math/lerp"]
    shutil.copytree(demo.root, tree.root / "unpacked")
    tree.write(".gitignore", "unpacked")
    assert "git ignores" in tree.error("affected", "--root", "unpacked")


def test_bases_that_name_no_commit(demo):
    demo.git("init", "-q")
    assert "no commit yet" in demo.error("affected")
    demo.commit()
    assert "--base is empty" in demo.error("matrix", "--base", "")
    assert "one branch or commit" in demo.error("affected", "--base", "master...HEAD")


def test_base_is_the_merge_base_and_the_work_tree_counts(demo):
    demo.commit()
    demo.git("branch", "work")
    demo.write("math/cumsum/op_kernel/later.h")
    demo.commit()
    demo.git("checkout", "-q", "work")
    demo.git("mv", "math/outer/op_kernel/outer.cpp", "math/square/op_api/moved.cpp")
    demo.commit()
    (demo.root / "math/lerp/op_kernel/lerp.cpp").unlink()
    demo.write("activation/gelu/op_kernel/新.h")
    assert demo.lines("affected") == ["activation/gelu", "math/lerp", "math/outer", "math/square"]


@pytest.mark.parametrize(
    "form", ["origin/master", "master", "refs/remotes/origin/master", "fork/master~0", "HEAD~1", "v1", "{}", "{:.9}"]
)
def test_a_base_that_a_shallow_clone_lacks_gives_a_fetch_that_works(demo, tmp_path, form):
    demo.commit()
    demo.git("tag", "-am", "first", "v1")
    base = form.format(demo.git("rev-parse", "HEAD").strip())
    demo.git("checkout", "-qb", "work")
    demo.write("math/lerp/op_kernel/new.h")
    demo.commit()
    demo.git("clone", "-q", "--depth=1", demo.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Tree(tmp_path / "shallow")
    shallow.git("remote", "add", "fork", demo.root.as_uri())
    advice = shallow.error("affected", "--base", base)
    shallow.git(*shlex.split(advice.partition("run: git ")[2]))
    assert shallow.lines("affected", "--base", base) == ["math/lerp"]
    assert "no --output=x" in shallow.error("affected", "--base=--output=x")


@pytest.mark.parametrize("line", [f"ops-math/{KERNEL}", f"b/{KERNEL}", KERNEL.title(), "lerp/op_kernel/lerp.cpp"])
def test_a_list_of_wrongly_spelled_paths_is_refused(demo, line):
    error = demo.error("matrix", *demo.changed("# changed files", line))
    assert "changes.txt:2: no line of this list names a file" in error
    assert f"{KERNEL};" in error


@pytest.mark.parametrize(("lines", "warning"), [([], "is empty"), (["Not Found"], "no line of this list names a file")])
def test_a_list_that_names_no_file_gives_a_warning(demo, lines, warning):
    assert warning in demo.error("matrix", *demo.changed(*lines), status=0)


def test_a_deletion_that_git_knows_is_no_misspelling(demo):
    demo.commit()
    shutil.rmtree(demo.root / "experimental")
    demo.commit()
    assert "no line of this list" not in demo.error("affected", *demo.changed(f"experimental/{KERNEL}"), status=0)


def test_colour_codes_and_deep_paths(demo):
    assert affected(demo, f"\x1b[32m{KERNEL}\x1b[m", "a/" * 2000 + "x.cpp") == ["math/lerp"]


def test_names_that_look_like_options(demo):
    demo.write("-x")
    demo.commit()
    demo.write("-x", "changed")
    demo.write("math/lerp/op_kernel/--help")
    assert demo.lines("affected") == ["math/lerp"]
    assert demo.lines("affected", "--base", "master", *demo.changed("--output=y")) == []
    assert not (demo.root / "y").exists()


def test_a_sparse_checkout_is_a_problem(demo):
    demo.commit()
    demo.git("checkout", "-qb", "work")
    demo.write(KERNEL, "changed")
    demo.commit()
    demo.git("sparse-checkout", "set", "activation")
    assert "sparse" in demo.error("matrix", "--base", "master", status=3)
