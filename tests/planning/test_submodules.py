"""What a moved submodule selects, whether or not it is checked out."""

import pytest

from tests.planning.answers import affected
from tests.support.tree import Tree, add

SUBMODULE = "third_party/tiles"
USERS = ["m/by_name", "m/by_other_name"]
FILE_URLS = ("-c", "protocol.file.allow=always")


@pytest.fixture
def project(tree, tmp_path):
    """A repository on a branch that has moved its submodule."""
    library = Tree(tmp_path / "library")
    library.write("include/tiles/tile.h")
    library.write("include/layout/shape.h")
    library.write("include/layout/other.h")
    library.commit()
    includes = {"by_name": "tiles/tile.h", "by_other_name": "layout/shape.h", "plain": "kernel_operator.h"}
    for name, header in includes.items():
        tree.operator(f"m/{name}", add("ascend950"))
        tree.write(f"m/{name}/op_kernel/{name}.cpp", f'#include <stdint.h>\n#include "{header}"')
    tree.commit()
    tree.git(*FILE_URLS, "submodule", "add", "-q", str(library.root), SUBMODULE)
    tree.commit()
    tree.git("checkout", "-qb", "work")
    checkout = Tree(tree.root / SUBMODULE)
    checkout.git("rm", "-q", "include/layout/shape.h")
    checkout.commit()
    tree.commit()
    return tree


def test_checked_out(project):
    project.git("config", f"submodule.{SUBMODULE}.ignore", "all")
    assert project.lines("affected", "--base", "master") == affected(project, SUBMODULE) == USERS


def test_not_checked_out(project):
    project.git("submodule", "deinit", "-q", "--all")
    assert project.lines("affected", "--base", "master") == USERS
    reason = f"  {SUBMODULE}: a submodule that may provide tiles/tile.h, included by m/by_name/op_kernel/by_name.cpp"
    assert reason in project.lines("affected", "--base", "master", "--why")
    (project.root / SUBMODULE).rmdir()  # as in a source archive
    assert affected(project, SUBMODULE) == USERS


def test_removed(project):
    project.git("rm", "-q", SUBMODULE)
    assert project.lines("affected", "--base", "HEAD") == USERS


def test_named_by_cmake(project):
    project.write(
        "m/plain/CMakeLists.txt", f"add_ops_compile_options(OPTIONS -I${{CMAKE_SOURCE_DIR}}/{SUBMODULE}/include)"
    )
    assert affected(project, SUBMODULE) == [*USERS, "m/plain"]


def test_an_entry_of_gitmodules(project):
    entry = project.read(".gitmodules")
    project.write(".gitmodules", entry + '[submodule "tools"]\n\turl = elsewhere\n')
    assert project.lines("affected", "--base", "HEAD") == []
    project.write(".gitmodules", entry + "\tcommit = 1234567\n")
    assert project.lines("affected", "--base", "HEAD") == affected(project, ".gitmodules") == USERS


def test_an_edit_in_a_submodule_selects_its_users(project):
    project.write(f"{SUBMODULE}/include/tiles/tile.h", "int edited;")
    assert "m/by_name" in project.lines("affected", "--base", "HEAD")


def test_diff_reports_an_edited_submodule_of_operators(project, tmp_path):
    library = Tree(tmp_path / "more")
    library.operator("inner", add("ascend950"))
    library.commit()
    project.git(*FILE_URLS, "submodule", "add", "-q", str(library.root), "more")
    project.commit()
    assert project.run("diff", "HEAD").returncode == 0
    project.replace("more/inner/op_host/inner_def.cpp", "ascend950", "ascend910b")
    assert "this operator is in a submodule that changed" in project.run("diff", "HEAD").stderr
