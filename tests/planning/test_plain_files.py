"""The shortcuts that pass over plain CMake files give what their run gives."""

import pytest

from opscan.builds.dependencies import read_dependencies
from opscan.model import Repository, open_tree
from tests.support.tree import add

TOP = """project(x)
set(NAME tiling)
set(FAR ${CMAKE_SOURCE_DIR}/shared/far.cpp)
macro(add_ut)
  add_library(ut ${ARGN})
endmacro()
"""
ADDS_ALL = """file(GLOB ALL RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/*)
foreach(EACH ${ALL})
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${EACH}/CMakeLists.txt")
    add_subdirectory(${EACH})
  endif()
endforeach()
"""


@pytest.mark.parametrize(
    ("text", "is_plain"),
    [
        (ADDS_ALL, True),
        ("if(UT)\nadd_ut(${NAME} ${UNSET} ${CMAKE_CURRENT_SOURCE_DIR} own.cpp)\nendif()", True),
        ("add_ut(${FAR})", False),
        ("add_ut(${UNSET}/shared/far.cpp)", False),
        ("add_ut(../../../../shared/far.cpp)", False),
        ("add_ut($ENV{TOP}/far.cpp)", False),
        ("foreach(EACH ${FAR})\nadd_ut(${EACH})\nendforeach()", False),
        ("if(X)\nfile(GLOB FAR *)\nendif()\nadd_ut(${FAR})", False),
        ("file(GLOB ALL ${CMAKE_SOURCE_DIR}/shared/*)", False),
        ("add_library(x ${FAR})", False),
    ],
)
def test_the_shortcut_equals_the_run(tree, text, is_plain):
    tree.write("CMakeLists.txt", TOP)
    tree.operator("m/a", add("ascend950"), "add_ut()\nadd_subdirectory(tests)")
    tree.write("m/a/tests/CMakeLists.txt", ADDS_ALL)
    tree.write("m/a/tests/ut/CMakeLists.txt", text)

    runs = Repository(open_tree(tree.root)).builds.of("m/a").runs
    quick, whole = runs.open("m/a", with_plain_tests=False), runs.open("m/a")
    assert quick.directories == (["m/a"] if is_plain else whole.directories)
    assert quick.paths_outside("m/a") == whole.paths_outside("m/a")
    assert bool(whole.paths_outside("m/a")) != is_plain


@pytest.mark.parametrize(
    ("text", "is_plain"),
    [
        ("# Licence\n\nset(UNITS ascend950)\nadd_op(UNITS ${UNITS}\n  DEPENDENCIES b m.common)", True),
        (ADDS_ALL + "add_op(UNITS x)", True),
        ("set(NEEDS b)\nadd_op(DEPENDENCIES ${NEEDS})", False),
        ("set(WORDS DEPENDENCIES b)\nadd_op(${WORDS})", False),
        ("set(a_depends b)", False),
        ("add_op(UNITS ${FAR})", False),
        ("add_op(UNITS ${CMAKE_CURRENT_SOURCE_DIR}/../b/x.cpp)", False),
        ("find_units(FOUND)\nadd_op(${FOUND})", False),
        ("add_subdirectory(missing)", False),
        ("if(X)\nadd_op()", False),
    ],
)
def test_a_plain_operator_needs_no_run(tree, text, is_plain):
    macros = (
        'macro(add_op)\ncmake_parse_arguments(M "" "" "UNITS;DEPENDENCIES" ${ARGN})\nendmacro()\n'
        "macro(find_units name)\nset(${name} $ENV{UNITS})\nendmacro()\n"
    )
    tree.write("CMakeLists.txt", TOP + macros)
    tree.operator("m/a", add("ascend950"), text)

    runs = Repository(open_tree(tree.root)).builds.of("m/a").runs
    whole, plain = runs.open("m/a"), runs.plain("m/a")
    assert (plain is not None) == is_plain
    if plain:
        assert (plain.dependencies, []) == read_dependencies(whole)
        assert whole.paths_outside("m/a") == whole.problems == []
