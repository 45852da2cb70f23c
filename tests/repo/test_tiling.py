"""`opscan tiling`, for operators whose keys pick their tiling."""

import random
import re

import pytest

from opscan.model import Repository
from opscan.tree.disk import DiskTree
from opscan.tree.overlay import OverlayTree
from tests.support.tree import DEMO, add

CALL = "add_all_modules_sources(OPTYPE op ACLNNTYPE aclnn_exclude {} DISABLE_IN_OPP TRUE)\n"
WITH_VARIABLES = CALL.format("COMPUTE_UNIT ${KEYS} TILING_DIR ${DIRS}")


def tiling(tree, cmake, soc="ascend950", **options):
    tree.operator("math/op", add("ascend910b"), cmake)
    return tree.lines("tiling", "--soc", soc, "op", **options)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("COMPUTE_UNIT ascend910b ascend950 TILING_DIR arch22 arch35", ["arch35"]),
        ("NPU_ARCH dav_3510 dav_3510 TILING_DIR b a", ["a", "b"]),
        ("COMPUTE_UNIT ascend950 dav_3510 TILING_DIR hidden shown", ["shown"]),
        ("COMPUTE_UNIT ascend950 NPU_ARCH dav_2201 TILING_DIR arch22", []),
        ("NPU_ARCH ${NEVER_SET} COMPUTE_UNIT ascend950 TILING_DIR own", ["own"]),
        ("DEPENDENCIES other", []),
    ],
)
def test_pairing(tree, arguments, expected):
    assert tiling(tree, CALL.format(arguments)) == expected


def test_variables_of_the_directories_above_count(tree):
    tree.write("CMakeLists.txt", "set(KEYS ascend950)\nadd_subdirectory(math)")
    tree.write("math/CMakeLists.txt", "set(DIRS shared)\nadd_subdirectory(op)")
    assert tiling(tree, WITH_VARIABLES) == ["shared"]


def test_the_host_file_counts_if_the_operators_own_makes_no_call(tree):
    tree.write("math/op/op_host/CMakeLists.txt", "\ufeff# 注释\r\nset(DIRS host)\r\n" + WITH_VARIABLES)
    assert tiling(tree, "set(KEYS ascend950)\nadd_subdirectory(op_host)\n") == ["host"]
    assert tiling(tree, CALL.format("COMPUTE_UNIT ascend950 TILING_DIR own")) == ["own"]


@pytest.mark.parametrize(
    "cmake",
    [
        f"macro(register)\n{WITH_VARIABLES}endmacro()\nset(DIRS right)\nregister()",
        f"set(DIRS wrong)\nfunction(add_it)\n{WITH_VARIABLES}endfunction()\nset(DIRS right)\nADD_IT()",
        f"set(DIRS wrong)\nfunction(unused)\n{WITH_VARIABLES}endfunction()\nset(DIRS right)\n{WITH_VARIABLES}",
        f"macro(m DIRS)\nset(OTHER right)\nendmacro()\nm(x)\nset(DIRS ${{DIRS}} ${{OTHER}})\n{WITH_VARIABLES}",
        f"set(DIRS right)\nfunction(local)\nset(DIRS wrong)\nendfunction()\nlocal()\n{WITH_VARIABLES}",
        f"set(DIRS right)\n{WITH_VARIABLES}return()\nset(DIRS wrong)\n{WITH_VARIABLES}",
        "set(DIRS right)\nadd_subdirectory(./op_host)\nset(DIRS wrong)\nadd_subdirectory(tests)",
        f"include(${{PROJECT_SOURCE_DIR}}/cmake/shared.cmake)\n{WITH_VARIABLES}",
    ],
)
def test_variables_are_those_of_the_moment_of_the_call(tree, cmake):
    tree.write("math/op/op_host/CMakeLists.txt", WITH_VARIABLES)
    tree.write("cmake/shared.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/near.cmake)")
    tree.write("cmake/near.cmake", "include(local.cmake)")
    tree.write("math/op/local.cmake", "set(DIRS right)")
    assert tiling(tree, f"set(KEYS ascend950)\n{cmake}") == ["right"]


@pytest.mark.parametrize(
    ("cmake", "line"),
    [
        ("\ninclude(${HELPERS}/sources.cmake)", 2),
        ("set(KEYS $ENV{SOCS})\nset(DIRS a)\n" + WITH_VARIABLES, 1),
        ("set(KEYS ascend950 ascend910b)\nset(DIRS a)\n" + WITH_VARIABLES, 3),
        ('\nset(KEYS "ascend950)\n' + WITH_VARIABLES, 2),
    ],
)
def test_keys_that_cannot_be_paired_are_a_problem(tree, cmake, line):
    tree.operator("math/op", "", cmake)
    assert f"math/op/CMakeLists.txt:{line}: problem" in tree.error("tiling", "--soc", "950", "op", status=3)


@pytest.mark.parametrize(
    "arguments",
    [
        "CALL add_all_modules_sources COMPUTE_UNIT ascend950 TILING_DIR a",
        'EVAL CODE "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR a)"',
        "DEFER CALL register",
        "$ENV{HOW} register",
    ],
)
def test_code_that_cmake_language_runs_is_a_problem(tree, arguments):
    tree.operator("math/op", "", f"\nCMAKE_LANGUAGE({arguments})")
    said = tree.error("tiling", "--soc", "950", "op", status=3)
    assert "math/op/CMakeLists.txt:2: problem: opscan does not follow cmake_language()" in said
    assert "[unresolved-tiling]" in tree.output("check")
    tree.operator("math/other")
    assert "math/op" in tree.lines("affected", *tree.changed("math/other/op_host/other_def.cpp"))


def test_only_a_cmake_language_that_runs_code_is_a_problem(tree):
    lists = "set(KEYS ascend950)\nset(DIRS a)\n"
    assert tiling(tree, lists + "cmake_language(GET_MESSAGE_LOG_LEVEL LEVEL)\n" + WITH_VARIABLES) == ["a"]
    assert tiling(tree, lists + 'cmake_language(EVAL CODE "set(DIRS b)")\n' + WITH_VARIABLES, status=3) == ["a"]


def test_mutated_files_never_crash_or_lose_the_call_in_silence(tree):
    chance = random.Random(5)
    texts = [file.read_text() for file in sorted(DEMO.rglob("CMakeLists.txt"))]
    originals = [text for text in texts if "TILING_DIR" in text]
    # A quote may swallow the call, so only the texts without quotes are judged.
    originals += [text.replace('"', "") for text in originals]
    pieces = [*'()"[]#$\\;{}\n', "${", "[=[", "#[[", "if(A)\n", "endif()\n", "else()\n", "list(", "include(", "汉"]
    tree.operator("op", "", "")
    repository = Repository(DiskTree(tree.root))
    judged = 0
    for _ in range(600):
        text = chance.choice(originals)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(["", *pieces]) + text[at + chance.choice([0, 0, 1, 9]) :]
        edited = OverlayTree(repository.tree, {"op/CMakeLists.txt": text.encode()})
        configured = repository.builds.of("op").runs.exactly("op", "ascend950", edited)
        if "\nadd_all_modules_sources(" in text and not any(mark in text for mark in ('"', "[", "(\n", "\\")):
            before = re.sub("#.*", "", text.partition("\nadd_all")[0])
            if before.count("(") <= before.count(")"):  # else the call is an argument of an earlier command
                assert configured.own.assumed_calls or configured.problems, text
                judged += 1
    assert judged > 60
