"""Whether a build is ready for archs: what `migrate` says, and what `check` reports."""

import re
import shutil

import pytest

from opscan.model import Repository, open_tree
from opscan.readiness import NOT_READY, READY, UNKNOWN, Readiness
from tests.migrate import macros
from tests.support.compiler import SDK
from tests.support.tree import add, by_arch

RULE = "build-lacks-arch-support"
HELPER = "op_common/op_host/util/op_arch_helper"
BOTH = add("ascend910b", "ascend910_93")
SEARCH = """function(check_op_supported NAME DIR SOC RESULT)
  # AddConfigByArch is only in this comment.
  execute_process(COMMAND grep "AddConfig(\\"${SOC}\\"" ${DIR}/op_host/${NAME}_def.cpp OUTPUT_VARIABLE found)
endfunction()
"""
LIBRARY = """function(describe kind)
  add_library(defs_${kind} SHARED ${ARGN})
  target_link_libraries(defs_${kind} PRIVATE register)
  MORE
  add_custom_command(OUTPUT ${kind}.ini COMMAND ${OP_BUILD_TOOL} $<TARGET_FILE:defs_${kind}> out)
endfunction()
describe(aclnn op_def.cpp)
"""
LINKS = "target_link_libraries(defs_${kind} PRIVATE $<TARGET_OBJECTS:opbase_util_objs>)\n"
INCLUDES = "target_include_directories(defs_${kind} PRIVATE ${OPBASE_INC_DIRS})\n"
PUBLIC = """add_library(opbase_util_objs OBJECT a.cpp)
target_include_directories(opbase_util_objs PUBLIC ${OPBASE_INC_DIRS})
"""


def library(more=""):
    return LIBRARY.replace("MORE", more)


def need(tree, name, files):
    tree.operator("math/op", BOTH)
    for file, text in files.items():
        tree.write(file, text)
    repository = Repository(open_tree(tree.root))
    needs = Readiness(repository, repository.builds.of("math/op")).needs
    assert [found.name for found in needs] == ["searches", "link", "opbase", "table", "tiling-keys"]
    return next(found for found in needs if found.name == name)


def places(found):
    return [f"{gap.file}:{gap.line}" for gap in found.gaps]


def findings(tree, *paths):
    report = tree.run("check", *paths).stdout
    return [line for line in report.splitlines() if RULE in line]


@pytest.mark.parametrize(
    ("file", "text", "line"),
    [
        ("cmake/a.cmake", "\n" + SEARCH, 2),
        ("CMakeLists.txt", 'file(STRINGS ${def} found REGEX "AddConfig.*${soc}")', 1),
        ("scripts/ci/a.py", "def f(soc, text):\n    return f'AddConfig(\"{soc}\"' in text\n", 2),
        ("scripts/a.py", '"""Knows no AddConfigByArch."""\nP = r\'\\.AddConfig\\( *"(\\w+)"\'\n', 2),
        ("scripts/a.py", "\ufeff# 芯片\r\nP = 'AddConfig\\(\"(.*)\"'\r\n", 2),
        ("build.sh", 'echo\ngrep -q \\\n "AddConfig(\\"$1\\"" "$2" # not AddConfigByArch\n', 3),
        ("scripts/a.sh", 'pattern="AddConfig.*${soc}"\n', 1),
        ("cmake/a.cmake", 'set(P "AddConfig(")\nexecute_process(COMMAND grep ${P} ${def})', 2),
        ("math/CMakeLists.txt", 'execute_process(COMMAND grep "AddConfig(" ${def})', 1),
        (".github/workflows/a.yml", "steps:\n  - run: grep -l 'AddConfig(' $FILES\n", 2),
        ("scripts/a.py", "print('AddConfigByArch is new')\nprint('AddConfig(' in text)", 2),
        ("scripts/a.sh", 'grep AddConfig "$1"\necho "AddConfigByArch is not read"', 1),
    ],
)
def test_a_search_for_the_old_call(tree, file, text, line):
    found = need(tree, "searches", {file: text})
    assert (found.state, places(found)) == (NOT_READY, [f"{file}:{line}"])


@pytest.mark.parametrize(
    "files",
    [
        {"cmake/a.cmake": SEARCH.replace('"AddConfig', '-E "AddConfig(ByArch)?')},
        {"cmake/a.cmake": SEARCH.replace("  #", "by_arch()\n#") + "macro(by_arch)\nset(x AddConfigByArch)\nendmacro()"},
        {"cmake/a.cmake": "set(NEW AddConfigByArch)\n" + SEARCH.replace("grep", "grep -e ${NEW} -e")},
        {"cmake/a.cmake": SEARCH.replace('"AddConfig', '"AddConfig[A-Za-z]*')},
        {"scripts/a.py": "P = r'AddConfig\\w*\\((.*)\\)'"},
        {"cmake/a.cmake": SEARCH + "include(Opscan)"},
        {"cmake/a.cmake": SEARCH, "CMakeLists.txt": "include(cmake/a.cmake)\ninclude(Opscan)"},
        {"cmake/a.cmake": 'message("grep finds no AddConfig")'},
        {"scripts/a.py": "P = r'AddConfig\\(\"(.*)\"'\nQ = r'AddConfigByArch\\('"},
        {"scripts/a.py": "from archs import Q\nP = r'AddConfig\\('", "scripts/archs.py": "Q = 'AddConfigByArch'"},
        {"scripts/new.py": "LINE = 'AICore().AddConfig(\"%s\");'\ntext.replace('AddConfig(\"a\"', b)"},
        {"scripts/a.py": "print('no AddConfig(\"x\") found')"},
        {"scripts/a.sh": '# grep AddConfig\necho "operators without AddConfig(\\"x\\") are skipped"'},
        {"build.sh": "", "scripts/tests/a.py": "P = 'AddConfig('", "scripts/test_a.py": "P = 'AddConfig('"},
    ],
)
def test_no_search_for_the_old_call_alone(tree, files):
    assert need(tree, "searches", files).state == READY


def test_a_function_that_is_defined_after_opscans_replaces_it(tree):
    files = {"cmake/a.cmake": SEARCH, "CMakeLists.txt": "include(Opscan)\ninclude(${TOP}/cmake/a.cmake)"}
    assert need(tree, "searches", files).state == NOT_READY


def test_a_search_among_the_tools_is_no_sure_fault(tree):
    found = need(tree, "searches", {"tools/a.py": "P = 'AddConfig('"})
    assert (found.state, places(found)) == (UNKNOWN, ["tools/a.py:1"])


def test_a_script_at_the_root_serves_the_builds_below_it(tree):
    for build in ("one", "two"):
        tree.operator(f"{build}/{build}_op", by_arch("DAV_2201"))
        tree.write(f"{build}/CMakeLists.txt", "project(sample)")
    tree.write("scripts/select.py", "P = 'AddConfig('")
    assert [line.partition(": ")[0] for line in findings(tree)] == ["scripts/select.py:1"]


def test_the_link_may_stand_in_a_file_that_is_included_indirectly(tree):
    files = {
        "cmake/a.cmake": library() + "include(extra/b.cmake)",
        "extra/b.cmake": "set(kind aclnn)\n" + LINKS + INCLUDES,
    }
    assert need(tree, "link", files).state == READY


def test_a_script_that_cannot_be_read_is_not_judged(tree):
    found = need(tree, "searches", {"scripts/a.py": "print 'AddConfig('"})
    assert (found.state, places(found)) == (UNKNOWN, ["scripts/a.py:1"])


@pytest.mark.parametrize(
    ("cmake", "state", "lines"),
    [
        (library(), NOT_READY, ["target_link_libraries", "target_include_directories"]),
        (library(LINKS), NOT_READY, ["target_include_directories"]),
        (library(INCLUDES + "add_dependencies(defs_${kind} opbase_util_objs)"), NOT_READY, ["target_link_libraries"]),
        (library(INCLUDES + "#" + LINKS + LINKS.replace("defs_", "tiling_")), NOT_READY, ["target_link_libraries"]),
        (library(INCLUDES + "target_link_libraries(defs_aclnn nnopbase)"), NOT_READY, ["target_link_libraries"]),
        (library(LINKS + INCLUDES), READY, []),
        (
            library(INCLUDES + "set_property(TARGET defs_${kind} APPEND PROPERTY LINK_LIBRARIES ops_base)"),
            READY,
            [],
        ),
        (library("target_link_libraries(defs_${kind} opbase_util_objs)") + PUBLIC, READY, []),
        (library(LINKS) + PUBLIC, NOT_READY, ["target_include_directories"]),
        (library(INCLUDES + "sdk_add_base(defs_${kind})"), UNKNOWN, ["target_link_libraries"]),
        (
            "set(T gen_op_host_a)\nadd_library(${T} SHARED a.cpp)",
            NOT_READY,
            ["target_link_libraries", "target_include_directories"],
        ),
        (library(INCLUDES + "set(L -lops_base)\ntarget_link_libraries(defs_${kind} ${L})"), READY, []),
        (
            library()
            + "function(give target)\n"
            + f"target_sources(${{target}} PRIVATE ${{OPBASE_SOURCE_PATH}}/src/{HELPER}.cpp)\n"
            + "target_include_directories(${target} PRIVATE ${OPBASE_SOURCE_PATH}/include)\n"
            + "endfunction()\nforeach(name other defs_aclnn)\ngive(${name})\nendforeach()",
            READY,
            [],
        ),
        (
            library("target_link_libraries(defs_${kind} PRIVATE base)")
            + "find_library(FOUND NAME ops_base)\nadd_library(base SHARED IMPORTED)\nset_target_properties(base "
            + "PROPERTIES IMPORTED_LOCATION ${FOUND} INTERFACE_INCLUDE_DIRECTORIES ${OPBASE_INC_DIR})",
            READY,
            [],
        ),
        (library(INCLUDES + "target_link_libraries(defs_${kind} ${GIVEN})"), UNKNOWN, ["target_link_libraries"]),
        (library(LINKS + INCLUDES) + "function(unused)\nadd_library(gen_op_host_x a.cpp)\nendfunction()", READY, []),
        (library(LINKS + INCLUDES) + "set(ASCEND_CANN_PACKAGE_PATH /sdk)", UNKNOWN, ["target_link_libraries"]),
        ("npu_op_code_gen(SRC a.cpp)", NOT_READY, ["LINK_OPTIONS", "COMPILE_OPTIONS"]),
        ("npu_op_code_gen(SRC a.cpp LINK_OPTIONS -lops_base COMPILE_OPTIONS -I${SDK}/pkg_inc)", READY, []),
        ("npu_op_code_gen(SRC a.cpp LINK_OPTIONS -lops_base)", UNKNOWN, ["COMPILE_OPTIONS"]),
        (library().replace("> out", "> out --aicpu"), UNKNOWN, []),
    ],
)
def test_the_link(tree, cmake, state, lines):
    found = need(tree, "link", {"cmake/opbuild.cmake": cmake})
    assert found.state == state
    assert [re.match(r"\w+", line)[0] for gap in found.gaps for line in gap.lines_to_add] == lines


def test_the_lines_to_add_make_a_real_library_whole(tree):
    """A stand-in for opbase has the call in an object library, and the linker may leave no symbol undefined."""
    tree.operator("math/op", BOTH)
    tree.write(
        f"opbase/include/{HELPER}.h",
        "namespace Ops::Base { enum Arch { DAV_2201 }; }\nnamespace opbase { struct ArchConfigHelper {\n"
        "static void AddConfigByArch(ops::OpAICoreDef&, Ops::Base::Arch); }; }\n",
    )
    tree.write(
        "opbase/helper.cpp",
        f'#include "register/op_def_registry.h"\n#include "include/{HELPER}.h"\n'
        "void opbase::ArchConfigHelper::AddConfigByArch(ops::OpAICoreDef&, Ops::Base::Arch) {}\n",
    )
    for name in ("register", "graph"):
        shutil.copytree(SDK / name, tree.root / "sdk" / name)
    library_line = "add_library(gen_op_host_aclnn SHARED math/op/op_host/op_def.cpp)\n"
    tree.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(demo CXX)\nset(CMAKE_CXX_STANDARD 17)\n"
        "set(CMAKE_POSITION_INDEPENDENT_CODE ON)\ninclude_directories(sdk)\nset(OPBASE_INC_DIRS opbase/include)\n"
        "add_library(opbase_util_objs OBJECT opbase/helper.cpp)\n"
        f"{library_line}target_link_options(gen_op_host_aclnn PRIVATE -Wl,--no-undefined)\n",
    )

    def build():
        done = tree.call("sh", "-c", "cmake -S . -B ../out && cmake --build ../out --target gen_op_host_aclnn")
        return done.returncode, done.stderr

    said = tree.error("migrate", "--write", status=0)
    link, include = re.findall(r"^ +(target_.*\n)", said, re.MULTILINE)
    tree.replace("CMakeLists.txt", library_line, library_line + include)
    assert re.search("undefined.*AddConfigByArch", build()[1], re.IGNORECASE | re.DOTALL)
    assert len(findings(tree)) == 1
    tree.replace("CMakeLists.txt", library_line, library_line + link)
    assert build() == (0, "")
    assert findings(tree) == []


PIN = {"cmake/opbase.cmake": "\nset(OPBASE_TAG_ID 0123abcd)"}
OLD_CHECKOUT = {"third_party/opbase/include/other.h": ""}
CHECKOUT = {f"third_party/opbase/include/{HELPER}.h": ""}


@pytest.mark.parametrize(
    ("files", "state", "where"),
    [
        ({}, UNKNOWN, []),
        (PIN, UNKNOWN, ["cmake/opbase.cmake:2"]),
        (PIN | CHECKOUT, READY, []),
        (PIN | OLD_CHECKOUT, NOT_READY, ["cmake/opbase.cmake:2"]),
        (PIN | OLD_CHECKOUT | {"third_party/opbase/.git/HEAD": "0123abcdef\n"}, NOT_READY, ["cmake/opbase.cmake:2"]),
        (PIN | OLD_CHECKOUT | {"third_party/opbase/.git/HEAD": "fedc\n"}, UNKNOWN, ["cmake/opbase.cmake:2"]),
    ],
)
def test_the_pinned_opbase(tree, files, state, where):
    found = need(tree, "opbase", files)
    assert (found.state, places(found)) == (state, where)


TABLE_FILE = "cmake/soc_arch_variables.cmake"


def cmake_table(**arch_of):
    archs = " ".join(f'"{arch}"' for arch in arch_of.values())
    return f"# the table\nset(ASCEND_ALL_COMPUTE_UNIT {' '.join(arch_of)})\nset(SOC_TO_ARCH_VALUES {archs})\n"


def opbase_source(rows):
    return CHECKOUT | {f"third_party/opbase/src/{HELPER}.cpp": f"// {{DAV_1, {{}}}}\nTable table = {{{rows}}};\n"}


A2_ROW = '{Ops::Base::DAV_2201, {"ascend910b", "ascend910_93"}}'
A2_TABLE = {TABLE_FILE: cmake_table(ascend910b="dav_2201", ascend910_93="dav_2201")}


@pytest.mark.parametrize(
    ("files", "state", "subjects"),
    [
        (A2_TABLE, UNKNOWN, []),
        (A2_TABLE | opbase_source(A2_ROW), READY, []),
        (A2_TABLE | opbase_source('{DAV_2201, {"ascend910b"}}'), NOT_READY, ["dav_2201"]),
        ({TABLE_FILE: cmake_table(mc62="dav_5102", ascend5162a="dav_5162")}, NOT_READY, ["dav_5102", "dav_5162"]),
        ({TABLE_FILE: cmake_table(ascend999="dav_9999")}, UNKNOWN, ["dav_9999"]),
        ({TABLE_FILE: cmake_table(mc62="dav_5102"), "opscan.toml": '[archs]\ndav_5102 = ["mc62"]'}, UNKNOWN, []),
    ],
)
def test_the_table(tree, files, state, subjects):
    found = need(tree, "table", files)
    assert (found.state, [gap.subject for gap in found.gaps]) == (state, subjects)


def test_migrate_says_where_the_tables_disagree_on_a_moved_arch(tree):
    tree.write(TABLE_FILE, cmake_table(mc62="dav_5102", ascend5162a="dav_5162", ascend310p="dav_2002"))
    tree.operator("math/agreed", add("ascend310p"))
    tree.operator("math/more", add("mc62"))
    tree.operator("math/lost", add("ascend5162a"))
    assert "in opbase" not in tree.error("migrate", "math/agreed", status=0)
    said = tree.error("migrate", "--write", status=0)
    assert f"{TABLE_FILE}:2: warning: dav_5102 is mc62 in this tree, and mc62 and ascend630 in opbase" in said
    assert "moved math/more: dav_5102" in said
    assert f"skipped math/lost: {TABLE_FILE}:2: ascend5162a stays: opbase would not register ascend5162a" in said
    assert findings(tree) == []

    tree.operator("math/lost", by_arch("DAV_5162"))
    (finding,) = findings(tree)
    tree.write("opscan.toml", "\n".join(re.findall("`(.*?)`", finding)))
    assert findings(tree) == []


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (add("ascend950"), "opbase would also register ascend350:"),
        (add("ascend350", "ascend950"), "opbase would also register ascend350, which has its own config"),
    ],
)
def test_a_soc_that_only_opbase_gives_to_the_arch_is_not_gained_unseen(tree, body, reason):
    tree.write(TABLE_FILE, cmake_table(ascend950="dav_3510", ascend350=""))
    tree.operator("math/op", body)
    done = tree.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert reason in done.stderr


def test_an_arch_that_the_fetched_opbase_lacks_stays(tree):
    for file, text in opbase_source(A2_ROW).items():
        tree.write(file, text)
    tree.operator("math/op", BOTH + add("kirinx90"))
    said = tree.error("migrate", status=0)
    assert "moved math/op: dav_2201\n" in said
    assert "kirinx90 stays: opbase would not register kirinx90" in said


@pytest.mark.parametrize(
    ("macro", "state"),
    [(macros.SOCS_ONLY, NOT_READY), (macros.ARCHS_APART, READY), (macros.ARCHS_AS_UNITS, READY), ("", UNKNOWN)],
)
def test_the_tiling_macro(moved, macro, state):
    assert need(moved, "tiling-keys", {"cmake/func.cmake": macro}).state == state


@pytest.mark.parametrize(
    ("macro", "keyword", "count"),
    [
        (macros.SOCS_ONLY, "COMPUTE_UNIT", 1),
        (macros.ARCHS_APART, "COMPUTE_UNIT", 1),
        (macros.ARCHS_APART, "NPU_ARCH", 0),
        (macros.MIXED, "COMPUTE_UNIT", 0),
    ],
)
def test_check_reports_arch_keys_that_the_macro_does_not_read(moved, macro, keyword, count):
    moved.write("cmake/func.cmake", macro)
    moved.operator("math/op", by_arch("DAV_2201"), cmake=f"add_all_modules_sources({keyword} dav_2201 TILING_DIR a)")
    assert ["dav_2201 matches nothing" in finding for finding in findings(moved)] == [True] * count


def test_migrate_says_once_what_is_lacking_and_still_writes(tree):
    tree.write("cmake/search.cmake", SEARCH)
    tree.write("cmake/opbuild.cmake", library())
    tree.write("cmake/func.cmake", macros.SOCS_ONLY)
    files = [tree.operator(f"math/{name}", BOTH) for name in ("one", "two")]
    assert findings(tree) == []
    said = tree.error("migrate", "--write", status=0)
    before_account = said.partition("moved math/one")[0]
    for start in (
        "cmake/search.cmake:1: warning: check_op_supported searches for AddConfig alone",
        "      include(Opscan)",
        "cmake/opbuild.cmake:2: warning: defs_${kind} does not link opbase",
        "cmake/func.cmake:2: warning: add_all_modules_sources does not take the keyword NPU_ARCH",
        "opbase has op_arch_helper.h: the build pins no opbase",
    ):
        assert before_account.count(start) == said.count(start) == 1, start
    assert all(by_arch("DAV_2201") in file.read_text() for file in files)
    assert tree.error("migrate", status=0).startswith("2 operators: ")


def test_check_is_quiet_once_the_build_is_fixed_as_it_says(tree):
    tree.write("cmake/search.cmake", SEARCH)
    tree.write("cmake/opbuild.cmake", library("# here"))
    tree.write("scripts/ci/gen_ops_soc.py", "P = r'AddConfig\\(\"(.*)\"'\n")
    tree.operator("math/op", by_arch("DAV_2201"))
    assert len(findings(tree, "math/op/op_host/op_def.cpp")) == 3
    lines = {finding.split(":")[0]: "\n".join(re.findall("`(.*?)`", finding)) for finding in findings(tree)}
    tree.write("cmake/search.cmake", lines["cmake/search.cmake"])
    tree.replace("cmake/opbuild.cmake", "# here", lines["cmake/opbuild.cmake"])
    tree.write("scripts/ci/gen_ops_soc.py", lines["scripts/ci/gen_ops_soc.py"])
    assert findings(tree) == []


def test_each_build_is_judged_by_its_own_files(tree):
    for directory, more in (("ready", LINKS + INCLUDES), ("lacking", "")):
        tree.write(f"{directory}/CMakeLists.txt", f"project({directory})\ninclude(cmake/opbuild.cmake)")
        tree.write(f"{directory}/cmake/opbuild.cmake", library(more))
        tree.operator(f"{directory}/math/{directory}", BOTH)
    said = tree.error("migrate", "--write", status=0)
    assert re.findall(r"The build in (\w+) is not ready", said) == ["lacking"]
    assert [finding.split(":")[0] for finding in findings(tree)] == ["lacking/cmake/opbuild.cmake"]


@pytest.mark.parametrize(
    ("sdk", "advised"),
    [("${ASCEND_CANN_PACKAGE_PATH}", "${ASCEND_CANN_PACKAGE_PATH}"), ("${KIT}", "$ENV{ASCEND_HOME_PATH}")],
)
def test_the_lines_to_add_use_no_variable_that_the_build_lacks(tree, sdk, advised):
    cmake = f"execute_process(COMMAND g++ -shared a.cpp -L{sdk}/lib64 -lregister MORE)"
    (gap,) = need(tree, "link", {"cmake/a.cmake": cmake}).gaps
    assert gap.lines_to_add == ("-lops_base", f"-I{advised}/pkg_inc")
    mended = cmake.replace("MORE", " ".join(gap.lines_to_add))
    assert need(tree, "link", {"cmake/a.cmake": mended}).state == READY
