"""An operator is left out only if nothing that opscan does not know could build it."""

import json

import pytest

from tests.support.tree import add

A2, A5 = "ascend910b", "ascend950"
ADD = "add_subdirectory(ops/pick)"
SOURCES = "target_sources(host PRIVATE op_host/{}_def.cpp)"
IS_A5 = "ASCEND_COMPUTE_UNIT STREQUAL ascend950"


def project(tree, top=ADD, own=""):
    tree.write("CMakeLists.txt", f"project(ops VERSION 2.1)\nadd_library(host)\nadd_subdirectory(ops/other)\n{top}\n")
    tree.operator("ops/other", add(A2, A5), SOURCES.format("other"))
    tree.operator("ops/pick", add(A2, A5), f"{own}\n{SOURCES.format('pick')}")


def verdicts(tree):
    """What `explain` says for each SoC. `matrix` must agree with it."""
    explained = tree.json("explain", "--lenient", "pick")["operators"]
    built = {entry["soc"]: entry["built"] for entry in explained}
    jobs = json.loads(tree.output("matrix", "--lenient"))["include"]
    with_job = {job["soc"] for job in jobs if "pick" in job["ops"]}
    assert with_job == {soc for soc, value in built.items() if value is not False}
    return built[A2], built[A5]


def under(condition, commands=ADD):
    return f"if({condition})\n{commands}\nendif()"


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (under('SOC_VERSION MATCHES "910B[1-4]|ascend950"'), (None, True)),
        (under("NOT SOC_VERSION STREQUAL ascend950"), (True, False)),
        (under('SOC_VERSION MATCHES "950"'), (False, True)),
        (under(f"NOT {IS_A5} OR CANN_VERSION VERSION_GREATER 9"), (True, None)),
        ("option(NEW_CHIPS '' OFF)\n" + under(f"NOT {IS_A5} OR NEW_CHIPS"), (True, None)),
        (under(IS_A5, "set(IS_A5 ON)") + "\n" + under("IS_A5"), (False, True)),
        (under("PROJECT_IS_TOP_LEVEL AND PROJECT_VERSION_MAJOR EQUAL 2"), (True, True)),
        (under("CMAKE_COMPILER_IS_GNUCXX"), (None, None)),
        ("include(${CMAKE_BINARY_DIR}/generated.cmake)", (None, None)),
        ("include(third_party/missing/ops.cmake)", (None, None)),
        ("include($ENV{ASCEND_HOME_PATH}/sdk.cmake)", (False, False)),
        ("sdk_add_operator(ops/pick)", (None, None)),
        ("ExternalProject_Add(pick SOURCE_DIR ${CMAKE_SOURCE_DIR}/ops/pick)", (None, None)),
    ],
)
def test_top_file(tree, top, expected):
    project(tree, top)
    assert verdicts(tree) == expected


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (under("IS_A5", "return()"), (True, False)),
        (under(IS_A5, 'message(FATAL_ERROR "not on this chip")'), (True, False)),
        (under("NOT SDK_HOME", 'message(FATAL_ERROR "no SDK")'), (True, True)),
        ("option(PICK '' OFF)\n" + under("NOT PICK", "return()"), (None, None)),
    ],
)
def test_own_file(tree, own, expected):
    project(tree, under(IS_A5, "set(IS_A5 ON)") + "\n" + ADD, own)
    assert verdicts(tree) == expected


def test_find_module_of_the_tree_is_run(tree):
    tree.write("cmake/FindSoc.cmake", under(IS_A5, "set(IS_A5 ON)"))
    project(tree, "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\nfind_package(Soc)\n" + under("IS_A5"))
    assert verdicts(tree) == (False, True)


def test_property_that_changes_the_sources_is_a_problem(tree):
    project(tree, own="set_source_files_properties(op_host/old.cpp PROPERTIES HEADER_FILE_ONLY ON)")
    assert "ops/pick/CMakeLists.txt:1: problem" in tree.run("explain", "pick").stderr


ARRAY = "SUPPORT_COMPUTE_UNIT_SHORT"
PRESET = {"configurePresets": [{"cacheVariables": {"ASCEND_COMPUTE_UNIT": A2}}]}


@pytest.mark.parametrize(
    ("files", "is_built"),
    [
        ({"build.sh": f"{ARRAY}=({A2})\n# {ARRAY}+=({A5})\necho ${{{ARRAY}[@]}}"}, False),
        ({"build.sh": f"if old; then {ARRAY}=({A2}); else {ARRAY}=({A2} {A5}); fi"}, True),
        ({"build.sh": f"{ARRAY}=({A2})\n[ $# -gt 0 ] && {ARRAY}+=({A5})"}, True),
        ({"build.sh": f"{ARRAY}=({A2})\nmapfile -t {ARRAY} < socs.txt"}, True),
        ({"build.sh": f"{ARRAY}=({A2})", "a5.sh": f"cmake -DASCEND_COMPUTE_UNIT={A5}"}, True),
        ({"CMakePresets.json": json.dumps(PRESET)}, False),
        ({"CMakePresets.json": json.dumps(PRESET | {"include": ["more.json"]})}, True),
        ({"CMakePresets.json": json.dumps(PRESET), "setup.py": 'run(f"-DASCEND_COMPUTE_UNIT={soc}")'}, True),
        ({"CMakePresets.json": json.dumps(PRESET), "build.sh": 'cmake --preset default "$@"'}, True),
    ],
)
def test_list_of_socs_counts_only_if_nothing_gets_past_it(tree, files, is_built):
    project(tree)
    for file, text in files.items():
        tree.write(file, text)
    assert verdicts(tree) == (True, is_built)
