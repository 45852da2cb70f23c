"""What the build runs, copies and compiles outside all operators."""

import pytest

from tests.planning.answers import affected, names_by_soc
from tests.support.tree import add

BOTH = ["m/a", "m/b"]


def build(tree, cmake, files):
    tree.write("CMakeLists.txt", f"project(x)\n{cmake}\nadd_subdirectory(m/a)\nadd_subdirectory(m/b)")
    tree.operator("m/a", add("ascend910b", "ascend950"), "")
    tree.operator("m/b", add("ascend950"), "")
    for file, text in files.items():
        tree.write(file, text)


def running(command):
    return f"add_custom_target(x ALL COMMAND {command})"


@pytest.mark.parametrize(
    ("script", "text", "used"),
    [
        ("run.py", "import flags", "tools/flags.py"),
        ("run.py", "from pack.inner import flags", "tools/pack/__init__.py"),
        ("run.py", "import subprocess\nsubprocess.run(['bash', here + '/step.sh'])", "tools/step.sh"),
        ("run.py", "open(os.path.join(here, 'modes.ini'))", "tools/modes.ini"),
        ("run.sh", 'source "$(dirname "$0")/../lib/env.sh"', "lib/env.sh"),
        ("run.sh", 'NEXT="${TOP}/lib/next.py"\npython3 "$NEXT"', "lib/next.py"),
        ("run.sh", "python3 -m lib.next", "lib/next.py"),
        ("run.sh", "for each in one.sh two.sh; do ./$each; done", "tools/two.sh"),
        ("run.sh", 'for each in "$TOP"/lib/parts/*.sh; do source $each; done', "lib/parts/one.sh"),
        ("run.sh", "for each in one.sh \\\n two.sh; do ./$each; done", "tools/two.sh"),
        ("run.sh", "while read soc; do :; done < $TOP/lib/socs.txt", "lib/socs.txt"),
        ("run.sh", "cd wheel && python3 -m build --wheel", "wheel/setup.py"),
    ],
)
def test_what_a_script_imports_sources_or_starts(tree, script, text, used):
    files = {f"tools/{script}": f"# idle.py\n{text}", used: "", "tools/idle.py": "import flags"}
    build(tree, running(f"${{CMAKE_SOURCE_DIR}}/tools/{script}"), files)
    assert affected(tree, f"tools/{script}") == affected(tree, used) == BOTH
    assert affected(tree, "tools/idle.py") == []


@pytest.mark.parametrize(
    ("command", "text", "why"),
    [
        ("python3 tools/run.py", "def broken(:", "tools/run.py:1: warning: this cannot be parsed"),
        ("python3 tools/run.py", "__import__(name)", "tools/run.py:1: warning: this computes"),
        ("python3 tools/run.py", "os.system(f'python3 {name}.py')", "tools/run.py:1: warning: this computes"),
        ("python3 ${CMAKE_SOURCE_DIR}/tools/$ENV{STEP}.py", "", "CMakeLists.txt:2: warning: this computes"),
    ],
)
def test_a_script_in_doubt_selects_more_and_says_why(tree, command, text, why):
    build(tree, running(command), {"tools/run.py": text, "tools/other.py": "", "far/other.py": ""})
    done = tree.run("affected", *tree.changed("tools/other.py"))
    assert done.stdout.split() == BOTH
    assert why in done.stderr
    assert affected(tree, "far/other.py") == []


@pytest.mark.parametrize(
    "cmake",
    [
        running("${CMAKE_COMMAND} -P ${CMAKE_SOURCE_DIR}/tools/step.cmake"),
        "set(CPACK_EXTERNAL_PACKAGE_SCRIPT ${CMAKE_SOURCE_DIR}/cmake/pack.cmake)",
        'install(CODE "execute_process(COMMAND python3 \\"${CMAKE_SOURCE_DIR}/tools/used.py\\")")',
        "add_link_options(-Wl,--version-script=${CMAKE_SOURCE_DIR}/tools/used.py)",
    ],
)
def test_what_is_run_or_read_after_configuring(tree, cmake):
    script = "execute_process(COMMAND python3 ${TOP}/tools/used.py)"
    files = {name: script for name in ("tools/step.cmake", "cmake/pack.cmake") if name in cmake}
    files |= {"tools/used.py": "", "tools/idle.py": ""}
    build(tree, f"{cmake}\ninstall(FILES tools/idle.py DESTINATION bin)", files)
    assert affected(tree, "tools/used.py") == BOTH
    assert affected(tree, "tools/idle.py") == []


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("tests/ut/main.cpp", BOTH),
        ("test/frame/main.cpp", BOTH),
        ("test/other_name/CMakeLists.txt", BOTH),
        ("test/a/cases.csv", ["m/a"]),
        ("tests/apart/main.cpp", []),
    ],
)
def test_tests_that_are_built_only_for_the_operators_asked_for(tree, file, expected):
    files = {
        "tests/ut/CMakeLists.txt": "get_property(ops GLOBAL PROPERTY OPS)\n"
        'if("${ops}" STREQUAL "")\nreturn()\nendif()\nadd_executable(ut main.cpp)',
        "test/CMakeLists.txt": "foreach(name ${TEST_NAMES})\nadd_subdirectory(${name})\nendforeach()",
        file: "",
    }
    build(tree, "add_subdirectory(tests/ut)\nadd_subdirectory(test)", files)
    assert tree.lines("affected", *tree.changed(file), "--kind", "test") == expected


def test_a_function_runs_its_script_only_if_something_calls_it(tree):
    functions = "".join(
        f"function({name})\n{running(f'python3 ${{TOOLS}}/{name}.py')}\nendfunction()\n" for name in ("rare", "dead")
    )
    build(tree, functions, {"m/b/CMakeLists.txt": "rare()", "tools/rare.py": "", "tools/dead.py": ""})
    assert "m/b" in affected(tree, "tools/rare.py")
    assert affected(tree, "tools/dead.py") == []


def test_the_script_of_one_operator_selects_that_operator(tree):
    build(tree, "", {"m/b/run.sh": 'source "$here/../../tools/builder.sh"', "tools/builder.sh": ""})
    assert affected(tree, "tools/builder.sh") == ["m/b"]


def test_a_plugin_gets_a_job_on_each_soc(tree):
    plugin = "common/framework/plugin.cpp"
    files = {
        "common/CMakeLists.txt": "add_library(x framework/plugin.cpp)",
        plugin: "",
        "common/framework/idle.cpp": "",
    }
    build(tree, "add_subdirectory(common)", files)
    assert names_by_soc(tree, *tree.changed(plugin), "--kind", "host") == {"ascend910b": "a", "ascend950": "a"}
    assert affected(tree, "common/framework/idle.cpp") == []


@pytest.mark.parametrize("file", ["tests/ut/main.cpp", "tests/ut/CMakeLists.txt", "tests/ut/stub/sdk/platform.h"])
def test_the_harness_selects_the_operators_with_tests(tree, file):
    files = {
        "tests/ut/CMakeLists.txt": "add_executable(ut main.cpp)\ninclude_directories(stub)",
        "tests/ut/main.cpp": "",
        "tests/ut/stub/sdk/platform.h": "",
        "m/b/op_api/b.cpp": '#include "sdk/platform.h"',
        "m/b/tests/test_b.cpp": "",
    }
    build(tree, "if(ENABLE_TEST)\nadd_subdirectory(tests/ut)\nendif()", files)
    assert tree.lines("affected", *tree.changed(file), "--kind", "test") == ["m/b"]


def test_headers_that_meet_only_in_a_copy(tree):
    copies = (
        "cp -r ${CMAKE_SOURCE_DIR}/m/common/tiles/* ${CMAKE_BINARY_DIR}/common/tiles "
        "COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/lib/device ${CMAKE_BINARY_DIR}/inc"
    )
    files = {
        "lib/device/switches.h": "",
        "m/common/tiles/tile.h": '#include "../../inc/switches.h"',
        "m/b/op_kernel/b.cpp": '#include "tiles/tile.h"',
    }
    build(tree, running(copies), files)
    assert affected(tree, "lib/device/switches.h") == ["m/b"]


@pytest.mark.parametrize(
    "text",
    [
        "#define FROM_A(name) <../a/arch35/name>\n#include FROM_A(rows_impl.h)",
        '#include "macros.h"\n#include IMPL(rows)',
        "#include FROM_THE_SDK(rows_impl.h)",
    ],
)
def test_an_include_whose_name_a_macro_makes(tree, text):
    files = {
        "m/a/op_kernel/arch35/rows_impl.h": "",
        "m/a/op_kernel/arch35/other.h": "",
        "m/b/op_kernel/macros.h": "#define TEXT(x) #x\n#define IMPL(x) TEXT(../a/arch35/x##_impl.h)",
        "m/b/op_kernel/b.cpp": text,
    }
    build(tree, "", files)
    assert affected(tree, "m/a/op_kernel/arch35/rows_impl.h") == BOTH
    assert affected(tree, "m/a/op_kernel/arch35/other.h") == ["m/a"]


def test_one_header_for_a_whole_library_leads_only_to_callers(tree):
    files = {
        "include/all.h": "int Add();\nint Mul();\nint Div();",
        "m/a/op_api/a.cpp": '#include "all.h"\nint Add() { return 0; }',
        "m/b/op_api/b.cpp": '#include "all.h"\nint Mul() { return Add(); }',
    }
    build(tree, "", files)
    assert affected(tree, "m/a/op_api/a.cpp") == BOTH
    assert affected(tree, "m/b/op_api/b.cpp") == ["m/b"]


def test_a_test_that_is_kept_apart_from_its_operator(tree):
    build(tree, "", {"test/b/main.cpp": ""})
    assert tree.lines("affected", *tree.changed("test/b/main.cpp"), "--kind", "test") == ["m/b"]


def test_a_standard_module_is_not_a_package_of_that_name(tree):
    build(tree, running("python3 tools/run.py"), {"tools/run.py": "import platform", "app/platform/__init__.py": ""})
    assert affected(tree, "app/platform/__init__.py") == []
