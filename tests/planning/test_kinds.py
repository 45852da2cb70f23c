"""The kind of work that a change asks of each operator."""

import pytest

from tests.planning.answers import jobs, names_by_soc
from tests.support.tree import Tree, add

MACRO = """project(x)
macro(add_all_modules_sources)
  cmake_parse_arguments(M "" "" "COMPUTE_UNIT;TILING_DIR;DEPENDENCIES" ${ARGN})
  list(FIND M_COMPUTE_UNIT "${ASCEND_COMPUTE_UNIT}" at)
  if(NOT at EQUAL -1)
    list(GET M_TILING_DIR ${at} dir)
    file(GLOB found ${CMAKE_CURRENT_SOURCE_DIR}/op_host/${dir}/*_tiling*.cpp)
    target_sources(tiling_obj PRIVATE ${found})
  endif()
endmacro()
add_subdirectory(m/a)
add_subdirectory(m/b)
add_subdirectory(m/front)
"""
FOR_950 = "add_all_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)"


@pytest.fixture
def pair(tree):
    """b depends on a, calls its API, and includes a header of its kernel."""
    tree.write("CMakeLists.txt", MACRO)
    tree.operator(
        "m/a", add("ascend910b", "ascend950"), FOR_950 + "\ntarget_sources(tiling_obj PRIVATE op_api/cost.cpp)"
    )
    tree.operator("m/b", add("ascend950"), "add_all_modules_sources(DEPENDENCIES a)")
    for file, text in {
        "m/front/CMakeLists.txt": FOR_950,
        "m/front/op_host/arch35/front_tiling.cpp": "IMPL_OP_OPTILING(B).Tiling(Split);",
        "m/front/op_host/front_infershape.cpp": "IMPL_OP_INFERSHAPE(B).InferShape(Same);",
        "m/a/op_kernel/rows.h": "",
        "m/a/op_kernel/a.cpp": "",
        "m/a/op_api/a.cpp": '#include "kernels/call_a.h"\nint CallA(int x)\n{\n}',
        "m/a/op_api/sizes.h": "",
        "m/a/op_api/cost.cpp": "",
        "m/a/op_host/shape.h": "",
        "m/a/op_host/a_infershape.cpp": '#include "shape.h"',
        "m/a/op_host/arch35/a_tiling.cpp": '#include "../../op_api/sizes.h"',
        "m/a/tests/ut/test_a.cpp": "",
        "m/b/op_kernel/b.cpp": '#include "../a/rows.h"',
        "m/b/op_api/b.cpp": '#include "kernels/call_a.h"\nint CallB()\n{\n    return CallA(1);\n}',
        "common/inc/kernels/call_a.h": "int CallA(int x);",
    }.items():
        tree.write(file, text)
    return tree


def kinds(tree, *files):
    operators = tree.json("affected", *tree.changed(*files))["operators"]
    return {operator["name"]: operator["kind"] for operator in operators}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("m/a/op_kernel/rows.h", {"a": "kernel", "b": "kernel"}),
        ("m/a/op_kernel/a.cpp", {"a": "kernel", "b": "test"}),
        ("m/a/op_host/a_def.cpp", {"a": "kernel", "b": "test"}),
        ("m/a/CMakeLists.txt", {"a": "kernel", "b": "test"}),
        ("m/a/op_api/sizes.h", {"a": "kernel", "b": "test"}),
        ("m/a/op_api/cost.cpp", {"a": "kernel", "b": "test"}),
        ("m/a/op_api/a.cpp", {"a": "host", "b": "test"}),
        ("m/a/op_host/shape.h", {"a": "host", "b": "test"}),
        ("m/a/tests/ut/test_a.cpp", {"a": "test"}),
        ("m/b/op_api/b.cpp", {"b": "host"}),
        ("common/inc/kernels/call_a.h", {"a": "host", "b": "host"}),
        ("m/front/op_host/arch35/front_tiling.cpp", {"b": "kernel", "front": "kernel"}),
        ("m/front/op_host/front_infershape.cpp", {"b": "host", "front": "host"}),
        ("m/front/op_host/b_tiling_gone.cpp", {"b": "kernel", "front": "kernel"}),
        ("CMakeLists.txt", {"a": "build", "b": "build", "front": "build"}),
    ],
)
def test_the_first_kind_that_applies(pair, file, expected):
    assert kinds(pair, file) == expected


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_registration_that_the_change_removes(pair, is_deleted):
    file = "m/front/op_host/arch35/front_tiling.cpp"
    pair.commit()
    pair.write(file, "")
    if is_deleted:
        (pair.root / file).unlink()
    assert pair.lines("affected", "--base", "HEAD", "--kind", "kernel") == ["m/b", "m/front"]


def test_a_source_selects_those_who_call_it_through_a_shared_header(pair):
    pair.write("m/b/CMakeLists.txt", "")
    assert kinds(pair, "m/a/op_api/a.cpp") == {"a": "host", "b": "test"}


def test_each_soc_has_its_own_kind(pair):
    change = pair.changed("m/a/op_host/arch35/a_tiling.cpp", "m/a/op_api/a.cpp")
    assert pair.json("affected", *change)["operators"][0]["kinds"] == {"ascend910b": "host", "ascend950": "kernel"}
    assert pair.lines("affected", *change, "--why")[0].endswith("(kernel: ascend950; host: ascend910b)")
    assert pair.lines("affected", *change, "--kind", "kernel", "--soc", "910b") == []
    assert names_by_soc(pair, *change, "--kind", "kernel") == {"ascend950": "a"}
    assert names_by_soc(pair, *change, "--kind", "host", "--kind", "test") == {"ascend910b": "a", "ascend950": "b"}


def test_a_job_is_on_a_soc_that_compiles_the_file(pair):
    assert names_by_soc(pair, *pair.changed("m/front/op_host/arch35/front_tiling.cpp"))["ascend950"] == "b,front"


def test_each_job_has_its_dependencies(pair):
    assert jobs(pair, *pair.changed("m/b/op_api/b.cpp"), "--with-dependencies") == [("ascend950", 1, "a,b")]


def test_why_counts_what_would_take_many_lines(pair):
    own = [f"m/b/op_api/{name}.cpp" for name in "xyz"]
    assert pair.lines("affected", *pair.changed("CMakeLists.txt", *own), "--why") == [
        "CMakeLists.txt: every build reads it: 3 operators  (build)",
        "m/b  ascend950  (build)",
        "  3 of its own files",
    ]


def test_the_change_can_end_at_a_revision(pair):
    pair.git("init", "-qb", "master")
    for file in ("README.md", "m/b/op_api/b.cpp", "m/a/tests/ut/test_a.cpp"):
        pair.write(file, "// changed")
        pair.git("add", "-A")
        pair.git("commit", "-qm", file)
    pair.write("m/front/op_host/new.cpp", "")
    assert pair.lines("affected", "--base", "HEAD~2", "--rev", "HEAD~1") == ["m/b"]


def test_a_partial_clone_says_that_it_lacks_the_old_registrations(pair):
    file = "m/front/op_host/arch35/front_tiling.cpp"
    pair.commit()
    pair.write(file, "")
    pair.commit()
    pair.git("config", "uploadpack.allowFilter", "true")
    pair.git("clone", "-q", "--filter=blob:none", pair.root.as_uri(), "../clone")
    done = Tree(pair.root.parent / "clone").run("affected", "--base", "HEAD~1")
    assert done.stdout.split() == ["m/front"]
    assert f"{file}:1: warning: a removed registration would be missed" in done.stderr
