"""How a change spreads through what CMake names: sources, include directories and dependencies."""

import shutil

import pytest

from tests.planning.answers import affected, socs
from tests.support.tree import add


def test_dependencies(tree):
    for path, needs in {"m/a": "", "m/b": "a", "m/c": "b", "experimental/m/a": "", "experimental/m/d": "a"}.items():
        tree.operator(path, add("ascend950"), f"add_all_modules_sources(OPTYPE x DEPENDENCIES {needs})")
    assert affected(tree, "m/a/op_kernel/a.cpp") == ["experimental/m/d", "m/a", "m/b", "m/c"]
    assert affected(tree, "experimental/m/a/op_host/a_def.cpp") == ["experimental/m/a", "experimental/m/d"]
    assert affected(tree, "m/a/tests/ut/op_host/test.cpp", "m/a/examples/use.cpp") == ["m/a"]
    assert affected(tree, "m/b/op_api/b.cpp") == affected(tree, "m/b/CMakeLists.txt") == ["m/b", "m/c"]
    shutil.rmtree(tree.root / "m/b")
    assert affected(tree, "m/b/op_host/b_def.cpp") == ["m/c"]
    tree.operator("m/e", "", "file(READ needs.txt NEEDS)\nadd_all_modules_sources(OPTYPE x DEPENDENCIES ${NEEDS})")
    done = tree.run("affected", *tree.changed("m/c/op_host/c_def.cpp"))
    assert done.stdout.split() == ["m/c", "m/e"]
    assert "m/e/CMakeLists.txt:1: warning" in done.stderr


@pytest.mark.parametrize(
    ("cmake", "file"),
    [
        ("add_modules_sources(DEPENDENCIES m.common)", "m/common/op_host/x.cpp"),
        ('set(b_depends m/a m/common CACHE INTERNAL "")', "m/a/op_kernel/x.cpp"),
        ("if(OPEN)\nset(b_depends m/common PARENT_SCOPE)\nendif()", "m/common/deep/op_host/x.cpp"),
        ("target_sources(t PRIVATE ../a/op_api/x.cpp)", "m/a/op_api/x.cpp"),
        ('file(GLOB S "${CMAKE_CURRENT_SOURCE_DIR}/../common/*.cpp")', "m/common/x.cpp"),
        ("target_sources(t PRIVATE\n${OPS_DIR}/m/a/op_host/x.cpp)", "m/a/op_host/x.cpp"),
        ("target_sources(t PRIVATE ../a/op_host/x.cpp)", "m/a/op_host/x.h"),
        ("target_sources(t PRIVATE $<$<BOOL:${X}>:${CMAKE_SOURCE_DIR}/m/a/op_api/x.cpp>)", "m/a/op_api/x.cpp"),
        ("target_sources(t PRIVATE $<IF:$<CONFIG:Debug>,own.cpp,../a/op_api/x.cpp>)", "m/a/op_api/x.cpp"),
        ('target_compile_options(t PRIVATE "SHELL:-include ${CMAKE_SOURCE_DIR}/shared/x.h")', "shared/x.h"),
        ("include(${PROJECT_SOURCE_DIR}/shared/x.cmake)", "shared/x.cmake"),
        ("add_modules_sources(NPU_ARCH dav_3510 TILING_DIR ../../a/op_host/v)", "m/a/op_host/v/a_tiling.cpp"),
    ],
)
def test_what_cmake_takes_from_elsewhere(tree, cmake, file):
    tree.write(file)
    tree.write("m/a/op_host/x.cpp", '#include "x.h"')
    tree.write("m/a/op_host/x.h")
    tree.write("m/a/CMakeLists.txt", "add_modules_sources(OPTYPE a)")
    tree.operator("m/b", add("ascend950"), cmake)
    tree.operator("m/c", "", "# ../a/op_host/x.cpp\nfile(GLOB S ${DIR}/op_host/*.cpp)\nset(c_depends n/a n.common)")
    assert [path for path in affected(tree, file) if path != "m/a"] == ["m/b"]
    assert affected(tree, "m/a/tests/other.cpp") == ["m/a"]


def test_an_include_directory_that_cmake_adds(tree):
    tree.write("m/a/op_host/helper.h")
    tree.write("common/inc/helper.h")
    for name, start in (("b", ""), ("c", "# ")):
        tree.write(f"m/{name}/op_host/x.cpp", '#include "helper.h"')
        tree.write(f"m/{name}/CMakeLists.txt", f"{start}target_include_directories(t PRIVATE ../a/op_host)")
    assert affected(tree, "m/a/op_host/helper.h") == ["m/a", "m/b"]


def test_cmake_above_an_operator_counts_within_another_operator_too(tree):
    for path in ("m/outer", "m/outer/inner", "m/other"):
        tree.operator(path, add("ascend950"))
    assert affected(tree, "m/outer/CMakeLists.txt") == ["m/outer", "m/outer/inner"]


@pytest.mark.parametrize(
    "files",
    [
        {"m/b": "set(S ${PROJECT_SOURCE_DIR}/shared/deep)\ntarget_sources(x PRIVATE ${S}/util.cpp)"},
        {"m/b": "file(GLOB_RECURSE S ${CMAKE_SOURCE_DIR}/shared/*.cpp)"},
        {"m/b": "file(GLOB S ${CMAKE_SOURCE_DIR}/shared/*/*.cpp)"},
        {"m/b": "aux_source_directory(../../shared/deep S)"},
        {"m/b": "foreach(N util other)\ntarget_sources(x PRIVATE ../../shared/deep/${N}.cpp)\nendforeach()"},
        {"m/b": "if(X)\nset(D a)\nelse()\nset(D deep)\nendif()\nadd_library(x ../../shared/${D}/util.cpp)"},
        {"m/b": "get_filename_component(S ../../shared ABSOLUTE)\nadd_library(x ${S}/deep/util.cpp)"},
        {"m/b": "target_sources(x PRIVATE ${SET_ELSEWHERE}/deep/util.cpp)"},
        {"m/b": "file(COPY ../../shared/deep DESTINATION copy)"},
        {"m/b": "add_subdirectory(../../shared bin)", "shared": "add_library(x deep/util.cpp)"},
        {"m/b": "include(more.cmake)", "m/b/more.cmake": "target_sources(x PRIVATE ../../shared/deep/util.cpp)"},
        {"m/b/op_kernel": "target_sources(x PRIVATE ${CMAKE_SOURCE_DIR}/shared/deep/util.cpp)"},
        {"m/b/tests/ut": "add_executable(test ../../../../shared/deep/util.cpp)"},
        {
            "m": "set(UTIL ${CMAKE_SOURCE_DIR}/shared/deep/util.cpp)\nadd_subdirectory(b)",
            "m/b": "add_library(x ${UTIL})",
        },
        {"m": "target_sources(x PRIVATE ../shared/deep/util.cpp)"},
        {".": "macro(use)\nadd_library(x ${CMAKE_SOURCE_DIR}/shared/deep/util.cpp)\nendmacro()", "m/b": "use()"},
        {".": "macro(use)\nadd_library(x ../../shared/deep/util.cpp)\nendmacro()", "m/b": "use()"},
        {
            ".": "macro(use)\nadd_library(x ${CMAKE_CURRENT_SOURCE_DIR}/../../shared/deep/util.cpp)\nendmacro()",
            "m/b": "use()",
        },
    ],
)
def test_ways_to_name_a_source(tree, files):
    tree.operator("m/b", add("ascend950"))
    tree.operator("n/c", add("ascend950"), "target_include_directories(x PRIVATE ../../shared/deep)")
    write_cmake(tree, files)
    tree.write("shared/deep/util.cpp")
    assert affected(tree, "shared/deep/util.cpp") == ["m/b"]
    assert affected(tree, "elsewhere/deep/unused.cpp") == []
    (tree.root / "shared/deep/util.cpp").unlink()
    assert affected(tree, "shared/deep/util.cpp") == ["m/b"]


@pytest.mark.parametrize(
    "files",
    [
        {"m/b": "set(NEEDS a)\nadd_modules_sources(OPTYPE b DEPENDENCIES ${NEEDS})"},
        {"m/b": "if(X)\nset(NEEDS a)\nendif()\nadd_modules_sources(OPTYPE b DEPENDENCIES ${NEEDS})"},
        {"m/b": "include(needs.cmake)\nadd_modules_sources(${NEEDS})", "m/b/needs.cmake": "set(NEEDS DEPENDENCIES a)"},
        {"m": "set(NEEDS a)\nadd_subdirectory(b)", "m/b": "add_modules_sources(OPTYPE b DEPENDENCIES ${NEEDS})"},
        {"m": "set(b_depends n/a)"},
        {"m": "macro(declare)\nadd_modules_sources(DEPENDENCIES ${ARGN})\nendmacro()", "m/b": "declare(a)"},
        {"m/b": "add_modules_sources(OPTYPE b)", "m/b/op_host": "add_modules_sources(OPTYPE b DEPENDENCIES a)"},
        {".": "macro(add_b)\nadd_modules_sources(DEPENDENCIES a)\nendmacro()", "m/b": "add_b()"},
        {"m/b": "add_modules_sources(OPTYPE b DEPENDENCIES MC2 a)"},
        {"m/b": "if(X)\nset(KEY DEPENDENCIES)\nendif()\nadd_modules_sources(OPTYPE b ${KEY} a)"},
        {".": "macro(needs)\nadd_dependent_ops(${ARGN})\nendmacro()", "m/b": "needs(a)"},
        {".": 'macro(needs)\nset(b_depends ${ARGN} CACHE INTERNAL "")\nendmacro()', "m/b": "needs(n/a)"},
        {"m/b": "add_subdirectory(../../n/a a)", "n/a": "add_library(a op_kernel/a.cpp)"},
        {"m/b/op_graph": "add_graph_sources(DEPENDENCIES a)"},
        {"m/b/op_graph": 'file(APPEND ${LIST} "OP_NAME;b;DEPENDENCIES;a\\n")'},
        {"m/b/op_host": "set(b_apt_depends n/a PARENT_SCOPE)"},
        {"m/b/op_host": "set(${NAME_FROM_OUTSIDE}_depends n/a PARENT_SCOPE)"},
    ],
)
def test_ways_to_declare_a_dependency(tree, files):
    for path in ("n/a", "n/other", "m/b"):
        tree.operator(path, add("ascend950"))
    write_cmake(tree, files)
    assert affected(tree, "n/a/op_kernel/a.cpp") == ["m/b", "n/a"]
    assert affected(tree, "n/other/op_kernel/other.cpp") == ["n/other"]


def write_cmake(tree, files):
    for path, text in files.items():
        tree.write(path if path.endswith(".cmake") else f"{path}/CMakeLists.txt", text)


def test_a_parent_that_compiles_the_files_of_operators(tree):
    for path in ("m/a", "m/b", "n/c"):
        tree.operator(path, add("ascend950"))
    tree.write("m/CMakeLists.txt", "add_library(x a/op_api/a.cpp ../n/c/op_api/c.cpp)")
    assert affected(tree, "m/a/op_api/a.cpp") == ["m/a"]
    assert affected(tree, "n/c/op_api/c.cpp") == ["m/a", "m/b", "n/c"]


def test_sources_that_cannot_be_told_may_be_any(tree):
    tree.operator("m/a", add("ascend950"))
    tree.operator("m/b", add("ascend950"), "file(STRINGS sources.txt S)\ntarget_sources(x PRIVATE ${S})")
    tree.write("shared/util.cpp")
    done = tree.run("affected", *tree.changed("shared/util.cpp"))
    assert done.stdout.split() == ["m/b"]
    assert "m/b/CMakeLists.txt:2: warning: cannot tell which sources" in done.stderr


def test_a_header_that_the_build_forces_into_every_source(tree):
    tree.operator("m/a", add("ascend950"))
    tree.write("CMakeLists.txt", "set(H ${CMAKE_SOURCE_DIR}/inc/compat.h)\nlist(APPEND OPTIONS -include${H})")
    tree.write("inc/compat.h", '#include "detail.h"')
    assert affected(tree, "inc/detail.h") == ["m/a"]
    assert affected(tree, "inc/other.h") == []


def test_headers_that_the_build_only_copies(tree):
    tree.operator("m/a", add("ascend950"))
    copy = "file(GLOB_RECURSE H inc/*.h)\nadd_custom_command(OUTPUT x COMMAND cp ${H} out)"
    tree.write("CMakeLists.txt", f"{copy}\ninstall(FILES other/b.h DESTINATION out)")
    tree.write("inc/deep/a.h")
    assert affected(tree, "inc/deep/a.h", "other/b.h") == []


def test_cmake_that_cannot_be_read_is_selected_with_a_warning(tree):
    tree.operator("m/a", add("ascend950"))
    tree.operator("m/b", add("ascend950"), "#[[ a\n" * 100_000)
    done = tree.run("affected", *tree.changed("m/a/op_host/a_def.cpp"))
    assert done.stdout.split() == ["m/a", "m/b"]
    assert "m/b/CMakeLists.txt:1: warning" in done.stderr


def test_tiling_for_one_soc_affects_dependents_on_that_soc(demo):
    demo.operator("math/user", add("ascend910b", "ascend950"), "add_all_modules_sources(DEPENDENCIES is_finite)")
    assert socs(demo, "math/is_finite/op_host/arch35/is_finite_tiling.cpp")["math/user"] == ["ascend950"]
    assert socs(demo, "math/is_finite/op_kernel/is_finite.cpp")["math/user"] == ["ascend910b", "ascend950"]


BOTH = ["ascend910b", "ascend950"]
FOR_950 = 'if(ASCEND_COMPUTE_UNIT STREQUAL "ascend950")\ntarget_sources(x PRIVATE op_host/v/a_tiling.cpp)\nendif()\n'


@pytest.mark.parametrize(
    ("above", "own", "expected"),
    [
        ("", FOR_950, ["ascend950"]),
        ("", FOR_950 + "if($ENV{MORE})\ntarget_sources(x PRIVATE op_host/v/a_tiling.cpp)\nendif()", BOTH),
        ("", FOR_950 + "cmake_language(CALL more)", BOTH),
        ("", "", BOTH),
        (FOR_950.replace("op_host", "m/a/op_host"), FOR_950.replace("950", "910b"), BOTH),
    ],
)
def test_tiling_is_narrowed_only_if_the_runs_are_sure(tree, above, own, expected):
    tree.operator("m/a", add(*BOTH), own)
    tree.write("CMakeLists.txt", f"project(x)\nadd_library(x)\nadd_subdirectory(m/a)\n{above}")
    tree.write("m/a/op_host/v/a_tiling.cpp", '#include "a_tiling.h"')
    tree.write("m/a/op_host/v/a_tiling.h")
    for file in ("a_tiling.cpp", "a_tiling.h"):
        assert socs(tree, f"m/a/op_host/v/{file}") == {"m/a": expected}


def test_with_dependencies(tree):
    for path, needs in {"m/a": "", "m/b": "a", "m/c": "b", "experimental/m/a": "", "experimental/m/d": "a b"}.items():
        tree.operator(path, add("ascend950"), f"add_all_modules_sources(OPTYPE x DEPENDENCIES {needs})")
    changed = tree.changed("m/c/op_kernel/c.cpp")
    assert tree.lines("affected", "--with-dependencies", *changed) == ["m/a", "m/b", "m/c"]
    reasons = tree.lines("affected", "--with-dependencies", "--why", *changed)
    assert reasons[:2] == ["m/a  ascend950", "  m/b/CMakeLists.txt: m/b needs it to compile"]
    changed = tree.changed("experimental/m/d/op_kernel/d.cpp")
    assert tree.lines("affected", "--with-dependencies", "--names", "--experimental", *changed) == ["a,b,d"]


def test_a_module_that_a_whole_category_needs(sample):
    nn = sample("nn-demo")
    assert affected(nn, "matmul/common/op_host/block_sizes.cpp") == ["matmul/block_mat_mul", "matmul/linear"]
    changed = nn.changed("matmul/linear/op_kernel/linear.cpp")
    assert nn.lines("affected", "--names", "--with-dependencies", *changed) == ["block_mat_mul,linear,matmul.common"]


@pytest.mark.parametrize(("first_line", "selected"), [("project(b)", ["m/a"]), ("", ["m/a", "m/b"])])
def test_a_missing_include_is_the_sdks_only_at_the_top_of_a_project(tree, first_line, selected):
    tree.operator("m/a", add("ascend950"), "")
    tree.operator("m/b", add("ascend950"), f"{first_line}\ninclude($ENV{{SDK}}/kernels.cmake)")
    assert tree.run("affected", *tree.changed("m/a/op_kernel/a.cpp")).stdout.split() == selected
