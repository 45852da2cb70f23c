"""The command, and Opscan.cmake under real cmake."""

import os
import re

import pytest

from tests.support.tree import BIN, add, by_arch, definition

UNDECIDABLE = 'AICore().AddConfig(getenv("S"));'
EXTENSION = """#include "register/op_def_registry.h"
namespace ops {
static OpAICoreConfig Make() { OpAICoreConfig config("ascend310p"); return config; }
// static OpAICoreConfig old("ascend910b");
REGISTER_OP_AICORE_CONFIG(Outer, ascend910_93, Make);
}
"""


def project(tree, *lines):
    (module_path,) = tree.lines("cmake", "--module-path")
    head = ["cmake_minimum_required(VERSION 3.16)", "project(Ops NONE)", f'include("{module_path}/Opscan.cmake")']
    tree.write("CMakeLists.txt", "\n".join([*head, *lines, ""]))


def ask(name, directory, soc):
    return f'check_op_supported([=[{name}]=] [=[{directory}]=] {soc} said)\nmessage(STATUS "answer ${{said}}")'


def configure(tree, *options):
    return tree.call("cmake", "-S", ".", "-B", "build", *options)


def answers(done):
    assert done.returncode == 0, done.stderr
    return re.findall(r"answer (\w*)", done.stdout)


QUESTIONS = [
    ("lerp", "math/lerp", "ascend350", "TRUE"),
    ("lerp", "math/lerp/", "ascend310p", "FALSE"),
    ("outer", "math", "ascend950", "TRUE"),
    ("outer", ".", "Ascend950PR_9599", "TRUE"),
    ("outer", "math/lerp", "ascend950", "FALSE"),
    ("outer", "math/outer/op_host", "ascend950", "TRUE"),
    ("outer", "math/outer/op_host/outer_def.cpp", "ascend950", "TRUE"),
    ("lerp", ".", "ascend310p", "TRUE"),
    ("sample", ".", "ascend910b", "TRUE"),
    ("square", "math/square", "ascend910b", "FALSE"),
    ("acos", "experimental/math/acos", "ascend910b", "TRUE"),
    ("sample", "examples/sample", "ascend910b", "TRUE"),
    ("vendored", "third_party/vendored", "ascend950", "TRUE"),
    ("split", "math/split", "ascend910_93", "TRUE"),
    ("gone", "math/gone", "ascend950", "FALSE"),
    ('a;b "${X}" $(id)', 'math/a;b "${X}" $(id)', "ascend950", "TRUE"),
]


@pytest.mark.parametrize("options", [[], ["-DENABLE_EXPERIMENTAL=OFF"]])
def test_command_and_module_agree(demo, options):
    demo.operator("examples/sample", add("ascend910b"))
    demo.operator("third_party/vendored", by_arch("DAV_3510"))
    demo.operator(QUESTIONS[-1][1], add("ascend950"), type="Odd")
    demo.operator("math/split", add("ascend950"))
    demo.write("math/split/op_host/split_a3.cpp", EXTENSION.replace("Outer", "Split"))
    expected = [question[3] for question in QUESTIONS]
    assert [demo.output("check-op-supported", *question[:3]).strip() for question in QUESTIONS] == expected
    project(demo, *(ask(*question[:3]) for question in QUESTIONS))
    assert answers(configure(demo, *options)) == expected


def test_one_scan_serves_both_forms_and_all_directories(demo):
    demo.write("counting", f'#!/bin/sh\necho run >> "{demo.root}/runs"\nexec "{BIN}/opscan" "$@"\n').chmod(0o755)
    short_form = 'check_op_supported(outer ascend950 said)\nmessage(STATUS "answer ${said}")'
    demo.write("math/CMakeLists.txt", f"set(OP_DIR ${{CMAKE_CURRENT_SOURCE_DIR}}/outer)\n{short_form}")
    places = [("cumsum", "math/cumsum"), ("no", "math"), ("outer", "."), ("cumsum", "math/cumsum/op_host")]
    project(demo, "add_subdirectory(math)", *(ask(*place, "ascend950") for place in places))
    done = configure(demo, f"-DOPSCAN_EXECUTABLE={demo.root}/counting")
    assert answers(done) == ["TRUE", "FALSE", "FALSE", "TRUE", "FALSE"]
    assert demo.read("runs") == "run\n"


@pytest.mark.parametrize(
    ("option", "is_scanned"),
    [("-DX=1", True), ("-DENABLE_EXPERIMENTAL=ON", True), ("-DENABLE_EXPERIMENTAL=OFF", False)],
)
def test_the_scan_covers_experimental_unless_it_is_turned_off(demo, option, is_scanned):
    project(demo, ask("outer", "math/outer", "ascend950"), ask("acos", "experimental/math/acos", "ascend910b"))
    done = configure(demo, option)
    assert answers(done) == ["TRUE", "TRUE"]
    assert ("the scan does not cover" not in done.stdout) == is_scanned


@pytest.mark.parametrize(
    ("option", "loads_click"),
    [("-DX=1", False), ("-DENABLE_EXPERIMENTAL=OFF", False), ("-DOPSCAN_ARGUMENTS=--lenient", True)],
)
def test_a_configure_without_arguments_does_not_wait_for_click(demo, option, loads_click):
    script = f'#!/bin/sh\nPYTHONPROFILEIMPORTTIME=1 exec "{BIN}/opscan" "$@" 2> "{demo.root}/imports"\n'
    demo.write("tracing", script).chmod(0o755)
    project(demo, ask("outer", "math/outer", "ascend950"), ask("lerp", "math/lerp", "ascend310p"))
    assert answers(configure(demo, option, f"-DOPSCAN_EXECUTABLE={demo.root}/tracing")) == ["TRUE", "FALSE"]
    assert ("click.core" in demo.read("imports")) == loads_click


def test_a_changed_header_of_a_definition_configures_again(tree):
    header = tree.write("math/op/op_host/soc.h", '#define SOC "ascend910b"')
    tree.operator("math/op", "AICore().AddConfig(SOC);", before='#include "soc.h"\n')
    project(tree, ask("op", "math/op", "ascend950"))
    assert answers(configure(tree)) == ["FALSE"]
    assert answers(tree.call("cmake", "--build", "build")) == []
    header.write_text('#define SOC "ascend950"')
    os.utime(header, (header.stat().st_mtime + 5,) * 2)
    assert answers(tree.call("cmake", "--build", "build"))[:1] == ["TRUE"]


@pytest.mark.parametrize(
    ("file", "content", "option"),
    [
        ("math/outer/op_host/arch22/outer_config.cc", EXTENSION, "-GUnix Makefiles"),
        ("experimental/outer/op_host/outer_config.cpp", EXTENSION, "-DENABLE_EXPERIMENTAL=OFF"),
        ("new/outer/op_host/outer_def.cpp", definition(add("ascend910_93")), "-GUnix Makefiles"),
        ("more/outer/outer_a3_def.cpp", EXTENSION, "-DMODULE_EXT=more"),
    ],
    ids=["config", "outside the scan", "definition", "extension"],
)
def test_an_added_or_deleted_file_configures_again(tree, file, content, option):
    for directory in ("math/outer", "experimental/outer"):
        tree.operator(directory, add("ascend950"))
    tree.write("more/README.md")
    project(tree, ask("outer", file.partition("/op_host")[0], "ascend910_93"))
    assert answers(configure(tree, option)) == ["FALSE"]
    assert answers(tree.call("cmake", "--build", "build")) == []
    added = tree.write(file, content)
    assert answers(tree.call("cmake", "--build", "build"))[:1] == ["TRUE"]
    added.unlink()
    assert answers(tree.call("cmake", "--build", "build"))[:1] == ["FALSE"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("math/op/op_host/new.cpp", definition(add("ascend950"))),
        ("math/op/op_host/old.cpp", definition(add("ascend950"))),
        ("opscan.toml", '[declared-socs]\n"math/op" = ["ascend950"]'),
    ],
    ids=["added", "edited", "declared"],
)
def test_an_operators_first_soc_configures_again(tree, file, content):
    tree.operator("math/other", add("ascend950"))
    tree.write("math/op/op_host/old.cpp", "// It defines nothing yet.")
    project(tree, ask("op", "math/op", "ascend950"))
    assert answers(configure(tree)) == ["FALSE"]
    assert answers(tree.call("cmake", "--build", "build")) == []
    written = tree.write(file, content)
    os.utime(written, (written.stat().st_mtime + 5,) * 2)
    assert answers(tree.call("cmake", "--build", "build"))[:1] == ["TRUE"]


def test_only_an_incomplete_answer_stops_the_configure(demo):
    demo.operator("math/bad", UNDECIDABLE + add("ascend950"))
    assert "bad_def.cpp:5" in demo.error("check-op-supported", "bad", "math/bad", "950", status=3)
    project(demo, ask("outer", "math/outer", "ascend950"))
    assert answers(configure(demo)) == ["TRUE"]
    project(demo, ask("bad", "math/bad", "ascend950"))
    stopped = configure(demo)
    assert stopped.returncode
    assert "math/bad/op_host/bad_def.cpp:5: " in stopped.stderr
    lenient = configure(demo, "-DOPSCAN_ARGUMENTS=--lenient")
    assert answers(lenient) == ["TRUE"]
    assert "bad_def.cpp:5" in lenient.stderr


def test_a_later_question_by_real_path_loses_no_message(demo):
    def by_real_path(name, soc):
        return ask(name, f"{demo.root.resolve()}/math/{name}", soc)

    demo.operator("math/bad", UNDECIDABLE + add("ascend950"))
    first = by_real_path("outer", "ascend950")
    project(demo, first, *(by_real_path("bad", soc) for soc in ("ascend950", "ascend950", "ascend310p")))
    stopped = configure(demo)
    assert (stopped.returncode, stopped.stderr.count("bad_def.cpp:5")) == (1, 1)
    lenient = configure(demo, "-DOPSCAN_ARGUMENTS=--lenient")
    assert answers(lenient) == ["TRUE", "TRUE", "TRUE", "FALSE"]
    assert lenient.stderr.count("bad_def.cpp:5") == 1
    project(demo, first, by_real_path("outer", "ascend310p"), by_real_path("outer", "950"))
    assert answers(configure(demo)) == ["TRUE", "FALSE", "TRUE"]
    project(demo, first, by_real_path("outer", "ascend905"))
    assert "unknown SoC" in configure(demo).stderr


@pytest.mark.parametrize(
    ("soc", "option", "cause"),
    [("ascend905", "-DX=1", "unknown SoC"), ("ascend950", "-DOPSCAN_ROOT=nowhere", "not a directory")],
)
def test_bad_input_stops_the_configure(demo, soc, option, cause):
    project(demo, ask("outer", "math/outer", soc))
    stopped = configure(demo, option)
    assert stopped.returncode
    assert cause in stopped.stderr


def test_module_ext_answers_alone(demo, tmp_path):
    extension = tmp_path / "extension"
    demo.write(extension / "math/outer/op_host/outer_a3_def.cpp", EXTENSION)
    demo.write(extension / "math/outer/op_host/outer_def.cpp", definition(add("ascend950")))
    expected = {"ascend910_93": "TRUE", "ascend310p": "TRUE", "ascend910b": "FALSE", "ascend950": "FALSE"}
    for soc, answer in expected.items():
        assert demo.lines("check-op-supported", "outer", "math/outer", soc, "--module-ext", extension) == [answer]
    project(demo, *(ask("outer", "math/outer", soc) for soc in expected))
    assert answers(configure(demo, f"-DMODULE_EXT={extension}")) == list(expected.values())
    assert "not a directory" in demo.error("check-op-supported", "outer", "math/outer", "950", "--module-ext", "none")


@pytest.mark.parametrize(
    ("build_file", "config", "is_replaced", "is_assumed"),
    [
        ("file(GLOB more ${MODULE_EXT}/${name}/op_host/${name}*_def*.cpp)", "", False, False),
        ("file(GLOB more ${MODULE_EXT}/${name}/op_host/${name}_*_def*.cpp)", "", True, False),
        ("", '[[build]]\ndirectory = "."\nmodule-ext = "adds"', False, False),
        ("", "", True, True),
    ],
)
def test_module_ext_means_what_the_build_means_by_it(demo, tmp_path, build_file, config, is_replaced, is_assumed):
    extension = tmp_path / "extension"
    demo.write(extension / "math/outer/op_host/outer_a3_def.cpp", EXTENSION)
    demo.write("opscan.toml", config)
    project(demo, build_file, ask("outer", "math/outer", "ascend950"), ask("outer", "math", "ascend910_93"))
    expected = ["FALSE", "TRUE"] if is_replaced else ["TRUE", "FALSE"]
    done = configure(demo, f"-DMODULE_EXT={extension}")
    assert answers(done) == expected
    assert ("does not show what MODULE_EXT means" in done.stderr) == is_assumed
    assert demo.lines("check-op-supported", "outer", "math/outer", "950", "--module-ext", extension) == expected[:1]


def test_names_that_no_definition_file_has(tree):
    tree.write("opscan.toml", '[layout]\ngroups = ["ops/sorting"]\n[declared-socs]\n"ops/direct" = ["950"]')
    tree.operator("ops/sorting/merge", add("ascend950"))
    tree.operator("ops/sorting/split", add("ascend910b"))
    tree.write("ops/direct/op_kernel/direct.cpp")
    tree.write("ops/flat/op_host/any.cpp", definition(add("ascend950"), type="FlatOne"))
    questions = [
        ("sorting", "ops/sorting", "ascend950", "TRUE"),
        ("sorting", "ops", "ascend910b", "TRUE"),
        ("sorting", "ops/sorting", "ascend310p", "FALSE"),
        ("merge", "ops/sorting/merge", "ascend910b", "FALSE"),
        ("direct", "ops/direct", "ascend950", "TRUE"),
        ("direct", ".", "ascend910b", "FALSE"),
        ("flat_one", "ops/flat", "ascend950", "TRUE"),
    ]
    project(tree, *(ask(*question[:3]) for question in questions))
    expected = [question[3] for question in questions]
    assert [tree.output("check-op-supported", *question[:3]).strip() for question in questions] == expected
    assert answers(configure(tree)) == expected


def test_a_build_below_the_root_shares_the_config_above_it(tree):
    tree.write("opscan.toml", 'defines = ["NEW"]')
    tree.operator("csrc/nn/op", f"#ifdef NEW\n{add('ascend950')}#endif")
    project(tree, ask("op", "nn/op", "ascend950"))
    (tree.root / "CMakeLists.txt").rename(tree.root / "csrc/CMakeLists.txt")
    done = tree.call("cmake", "-S", "csrc", "-B", "build")
    assert answers(done) == ["TRUE"]
    assert "does not cover" not in done.stdout
