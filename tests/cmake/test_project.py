"""A directory within its build: what it inherits, which paths it names, and who can see its variables."""

import pytest

from opscan.cmake import Opaque, Project
from opscan.tree.disk import DiskTree

PADDING = "add_library(x)\n" * 30  # makes a definition too large to be run for nothing


def project(tree, top="."):
    return Project(DiskTree(tree.root), top)


def recorded(tree, directory="math/op", top="."):
    (invocation,) = project(tree, top).run(directory, {"record"}).invocations
    return [word if isinstance(word, Opaque) else word.text for word in invocation.arguments]


def test_a_directory_sees_what_its_parents_set_before_they_add_it(tree):
    tree.write("CMakeLists.txt", "include(cmake/names.cmake)\nadd_subdirectory(math)\nset(A late)\nrecord(top)")
    tree.write("cmake/names.cmake", "set(A top)\ninclude(NotInTheTree)")
    tree.write(
        "math/CMakeLists.txt",
        "set(B category)\nfile(GLOB all RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)\n"
        "foreach(one ${all})\nadd_subdirectory(${one})\nendforeach()\nset(B late)",
    )
    tree.write("math/op/CMakeLists.txt", "record(${A} ${B} ${NEVER_SET})")
    assert recorded(tree) == ["top", "category"]


@pytest.mark.parametrize("text", ['cmake_language(EVAL CODE "set(A b)")', "set(A b"])
def test_a_parent_that_cannot_be_followed_may_have_set_anything(tree, text):
    tree.write("CMakeLists.txt", text)
    tree.write("math/CMakeLists.txt", "add_subdirectory(op)")
    tree.write("math/op/CMakeLists.txt", "record(${A})")
    (value,) = recorded(tree)
    assert (value.file, value.choices) == ("CMakeLists.txt", None)


def test_a_build_below_the_root_ignores_the_files_above_it(tree):
    tree.write("CMakeLists.txt", "set(A other_build)")
    tree.write("csrc/CMakeLists.txt", "set(B own)")
    tree.write("csrc/op/op_host/CMakeLists.txt", "record(${A} ${B} ${CMAKE_SOURCE_DIR}/x)")
    assert recorded(tree, "csrc/op/op_host", "csrc") == ["own", "${CMAKE_CURRENT_SOURCE_DIR}/../../x"]


def test_a_large_macro_of_the_build_runs_if_it_leads_to_a_wanted_command(tree):
    tree.write("CMakeLists.txt", f"macro(wrapper)\n{PADDING}record(${{ARGN}} more)\nendmacro()")
    tree.write("math/op/CMakeLists.txt", "wrapper(given)")
    assert recorded(tree) == ["given", "more"]


@pytest.mark.parametrize(
    "definition",
    [
        "macro(helper)\n{}set(X b)\nendmacro()",
        "function(helper)\n{}set(X b PARENT_SCOPE)\nendfunction()",
        'function(inner)\nset(X b CACHE INTERNAL "")\nendfunction()\nfunction(helper)\n{}inner()\nendfunction()',
    ],
)
def test_what_a_macro_that_is_not_run_may_set_is_not_known(tree, definition):
    tree.write("math/op/CMakeLists.txt", "set(Y a)\nhelper()\nrecord(${X} ${Y})")
    tree.write("CMakeLists.txt", definition.format(""))
    assert recorded(tree) == ["b", "a"]
    tree.write("CMakeLists.txt", definition.format(PADDING))
    changed, untouched = recorded(tree)
    assert (changed.line, changed.reason, untouched) == (2, "X is computed by helper()", "a")


@pytest.mark.parametrize(
    ("text", "named", "other"),
    [
        ("target_sources(x PRIVATE ${SHARED}/a.cpp)", "shared/a.cpp", "shared/b.cpp"),
        ("if(A)\nset(S one)\nelse()\nset(S two)\nendif()\nadd_library(x ../${S}/a.cpp)", "math/two/a.cpp", "a.cpp"),
        ("file(GLOB S ${SHARED}/*.cpp)", "shared/a.cpp", "shared/deep/a.cpp"),
        ("file(GLOB_RECURSE S ${SHARED}/*.cpp)", "shared/a.cpp", "shared/a.h"),
        ("file(GLOB_RECURSE S ../../shared/*.cpp)", "shared/deep/er/a.cpp", "math/a.cpp"),
        ("aux_source_directory(../../shared S)", "shared/a.cc", "shared/a.h"),
        ("add_subdirectory(${SHARED} out)", "shared/CMakeLists.txt", "CMakeLists.txt"),
        ("include(${SHARED}/gone.cmake)", "shared/gone.cmake", "gone.cmake"),
        ("set(S a.cpp)\nlist(TRANSFORM S PREPEND ${SHARED}/)\nadd_library(x ${S})", "shared/a.cpp", "shared/b.cpp"),
        ("cmake_path(GET SHARED PARENT_PATH up)\nadd_library(x ${up}/a.cpp)", "a.cpp", "shared/a.cpp"),
        ("add_library(x ${FROM_OUTSIDE}/deep/*.cpp)", "math/deep/a.cpp", "shared/deep/a.cpp"),
        ("if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gone.cpp)\nendif()", "math/op/gone.cpp", "gone.cpp"),
    ],
)
def test_named_paths(tree, text, named, other):
    tree.write("CMakeLists.txt", "set(SHARED ${CMAKE_CURRENT_SOURCE_DIR}/shared)")
    tree.write("math/op/CMakeLists.txt", text)
    paths = project(tree).run("math/op").paths
    assert any(path.matches(named) for path in paths), paths
    assert not any(path.matches(other) for path in paths), paths


def test_subdirectories_that_a_glob_finds_are_run(tree):
    loop = "file(GLOB all *)\nforeach(one ${all})\nadd_subdirectory(${one})\nendforeach()"
    tree.write("op/CMakeLists.txt", loop)
    for name in ("op_host", "op_kernel", "tests"):
        tree.write(f"op/{name}/CMakeLists.txt", "record(a.cpp)")
    calls = project(tree).run("op", {"record"}, skipping={"tests"}).invocations
    assert [call.path_of("a.cpp") for call in calls] == ["op/op_host/a.cpp", "op/op_kernel/a.cpp"]


def test_who_can_see_a_directorys_variables(tree):
    tree.write("CMakeLists.txt", "include(cmake/macros.cmake)\nat_top()")
    tree.write(
        "cmake/macros.cmake",
        f"macro(outer)\n{PADDING}inner()\nendmacro()\nfunction(inner)\ninclude(${{CMAKE_SOURCE_DIR}}/late.cmake)\n"
        "endfunction()\nmacro(uncalled)\nin_uncalled()\nendmacro()",
    )
    tree.write("late.cmake", "in_late()")
    tree.write("shared.cmake", "in_shared()")
    tree.write("op/CMakeLists.txt", "outer()\nif(A)\ninclude(../shared.cmake)\nendif()\ninclude(gone.cmake)")
    tree.write("op/tests/CMakeLists.txt", "in_tests()")
    visible = project(tree).visible_from("op")
    names = {command.name for _, command in visible.commands}
    assert {"inner", "in_late", "in_shared", "in_tests"} <= names
    assert not {"at_top", "in_uncalled"} & names
    assert [(problem.file, problem.line) for problem in visible.unseen] == [("op/CMakeLists.txt", 5)]
