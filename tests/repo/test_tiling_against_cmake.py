"""`tiling` picks what the build's own CMake picks, for each kind of build."""

import json
import random
import re
import shutil

import pytest

from opscan.model import Repository, open_tree
from tests.planning.answers import names_by_soc
from tests.support.tree import PROJECT, Tree, add

SOCS = {"ascend910b": "dav_2201", "ascend910_93": "dav_2201", "ascend950": "dav_3510", "ascend310p": "dav_2002"}
TABLE = f"set(ASCEND_ALL_COMPUTE_UNIT {' '.join(SOCS)})\nset(SOC_TO_ARCH_VALUES {' '.join(SOCS.values())})\n"
HELPERS = """
function(arch_of soc result)
  list(FIND ASCEND_ALL_COMPUTE_UNIT ${soc} row)
  set(${result} ${soc} PARENT_SCOPE)
  if(row GREATER -1)
    list(GET SOC_TO_ARCH_VALUES ${row} arch)
    set(${result} ${arch} PARENT_SCOPE)
  endif()
endfunction()
function(use directory)
  file(GLOB sources ${CMAKE_CURRENT_SOURCE_DIR}/op_host/${directory}/*_tiling*.cpp)
  file(GLOB_RECURSE always ${CMAKE_CURRENT_SOURCE_DIR}/op_host/op_tiling/*.cpp)
  set_property(GLOBAL APPEND PROPERTY USED ${directory})
endfunction()
"""
MACRO = """
macro(add_modules_sources)
  cmake_parse_arguments(M "" "" "OPTYPE;ACLNNTYPE;COMPUTE_UNIT;%s;TILING_DIR" ${ARGN})
  arch_of(${ASCEND_COMPUTE_UNIT} arch)
  set(keys ${M_COMPUTE_UNIT})
  set(wanted ${ASCEND_COMPUTE_UNIT})
  %s
endmacro()
"""
FIRST = """
  list(FIND keys ${wanted} at)
  if(at GREATER -1)
    list(GET M_TILING_DIR ${at} directory)
    use(${directory})
  endif()
"""
EVERY = """
  foreach(key directory IN ZIP_LISTS keys M_TILING_DIR)
    %s
    if(key STREQUAL wanted)
      use(${directory})
    endif()
  endforeach()
"""
ARCH_KEYS = "if(M_NPU_ARCH)\nset(keys ${M_NPU_ARCH})\n%s\nendif()\n"
MACROS = {
    "socs": MACRO % ("DEPENDENCIES", FIRST),
    "separate": MACRO % ("NPU_ARCH", ARCH_KEYS % "set(wanted ${arch})" + FIRST),
    "mixed": MACRO % ("NPU_ARCH", ARCH_KEYS % "" + "if(arch IN_LIST keys)\nset(wanted ${arch})\nendif()" + EVERY % ""),
    # No known build does this: a SoC's name stands for its whole arch.
    "widening": MACRO % ("NPU_ARCH", ARCH_KEYS % "" + "set(wanted ${arch})" + EVERY % "arch_of(${key} key)"),
}
RECORDER = """
cmake_minimum_required(VERSION 3.17)
include(cmake/soc_arch_variables.cmake)
include(cmake/helpers.cmake)
include(cmake/func.cmake)
foreach(number RANGE %d)
  foreach(ASCEND_COMPUTE_UNIT ${ASCEND_ALL_COMPUTE_UNIT})
    set_property(GLOBAL PROPERTY USED "")
    include(nn/op${number}/CMakeLists.txt)
    get_property(used GLOBAL PROPERTY USED)
    message("op${number} ${ASCEND_COMPUTE_UNIT} ${used}")
  endforeach()
endforeach()
"""


def with_macro(tree, macro):
    tree.write("cmake/soc_arch_variables.cmake", TABLE)
    tree.write("cmake/helpers.cmake", HELPERS)
    tree.write("cmake/func.cmake", macro)


def random_call(chance, keywords):
    keys = chance.choices([*SOCS, *SOCS.values(), "ascend000"], k=chance.randint(1, 5))
    directories = [f"d{number}" for number in range(len(keys))]
    return (
        f"add_modules_sources(OPTYPE a {chance.choice(keywords)} {' '.join(keys)} TILING_DIR {' '.join(directories)})"
    )


@pytest.mark.parametrize(
    ("kind", "is_configured"),
    [*((kind, False) for kind in MACROS), ("socs", True), ("separate", True), ("mixed", True)],
)
def test_keys_are_read_as_the_macro_reads_them(tree, kind, is_configured):
    chance = random.Random(kind)
    with_macro(tree, MACROS[kind])
    keywords = ["COMPUTE_UNIT"] if kind == "socs" else ["COMPUTE_UNIT", "NPU_ARCH"]
    for number in range(60):
        tree.operator(f"nn/op{number}", "", random_call(chance, keywords))
    tree.write("record.cmake", RECORDER % 59)
    recorded = tree.call("cmake", "-P", "record.cmake").stderr.splitlines()
    assert len(recorded) == 60 * len(SOCS), recorded
    if is_configured:
        tree.write("cmake/func.cmake", "")
        tree.write("opscan.toml", f'[[build]]\ntiling-keys = "{kind}"')
    repository = Repository(open_tree(tree.root))
    for line in recorded:
        name, soc, used = line.split(" ")
        tiling = repository.builds.of(f"nn/{name}").tiling_of(f"nn/{name}", soc)
        assert not tiling.problems
        assert tiling.directories == re.findall(r"d\d", used), tree.read(f"nn/{name}/CMakeLists.txt")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("socs", [False, False, False, True]),
        ("separate", [True, False, False, True]),
        ("mixed", [True, True, True, False]),
    ],
)
def test_info_says_how_the_macro_reads(tree, kind, expected):
    with_macro(tree, MACROS[kind])
    tree.operator("nn/pick", add("ascend950"))
    (macro,) = tree.json("info")["builds"][0]["tiling_macros"]
    keys = ("takes_npu_arch", "archs_under_compute_unit", "socs_under_npu_arch", "first_match_only")
    assert [macro[key] for key in keys] == expected


def test_macro_that_hands_its_choice_to_the_sdk_is_a_problem(tree):
    with_macro(tree, MACROS["separate"].replace("use(${directory})", "sdk_add_tiling(${directory})"))
    tree.operator("nn/pick", "", "add_modules_sources(COMPUTE_UNIT dav_3510 ascend950 TILING_DIR unread read)")
    assert "sdk_add_tiling() is given read" in tree.error("tiling", "--soc", "950", "pick", status=3)


def test_keyword_that_the_macro_lacks_picks_nothing(tree):
    with_macro(tree, MACROS["socs"])
    tree.operator("nn/pick", "", "add_modules_sources(NPU_ARCH dav_3510 TILING_DIR arch35)")
    assert tree.lines("tiling", "--soc", "950", "pick") == []


def test_macro_that_cannot_be_followed_is_a_problem_until_the_config_names_its_reading(tree):
    lookup = "execute_process(COMMAND pick ${keys} ${M_TILING_DIR} OUTPUT_VARIABLE directory)\nuse(${directory})"
    with_macro(tree, MACRO % ("NPU_ARCH", lookup))
    tree.operator("nn/by_arch", "", "add_modules_sources(COMPUTE_UNIT dav_3510 TILING_DIR arch35)")
    assert "directory is the result of a program" in tree.error("tiling", "--soc", "950", "by_arch", status=3)
    tree.write("opscan.toml", '[[build]]\ntiling-keys = "mixed"')
    assert tree.lines("tiling", "--soc", "950", "by_arch") == ["arch35"]


def test_own_file_that_the_build_passes_over_is_said_so(tree):
    tree.write("CMakeLists.txt", "add_subdirectory(nn/pick/op_host)")
    tree.operator("nn/pick", "", "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)")
    tree.write("nn/pick/op_host/CMakeLists.txt", "add_modules_sources()")
    done = tree.run("tiling", "--soc", "950", "pick")
    assert done.stdout == "arch35\n"
    assert "nn/pick/CMakeLists.txt:1: warning: the build never runs this file" in done.stderr


def test_macro_that_takes_no_keys_picks_nothing(tree):
    tree.write("cmake/func.cmake", "macro(add_modules_sources)\nfile(GLOB sources *_tiling.cpp)\nendmacro()")
    tree.operator("nn/pick", "", "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)")
    assert tree.lines("tiling", "--soc", "950", "pick") == []


@pytest.mark.parametrize(("fixture", "top"), [("nn-demo", "."), ("transformer-demo", "."), ("downstream-demo", "csrc")])
@pytest.mark.parametrize("soc", ["ascend910b", "ascend950"])
def test_samples_compile_what_opscan_says(tree, tmp_path, fixture, top, soc):
    root = PROJECT / "fixtures" / fixture
    configured = tree.call("cmake", "-S", root / top, "-B", tmp_path / "build", f"-DASCEND_COMPUTE_UNIT={soc}")
    compiled = {path for path in re.findall(r"tiling: (\S+)", configured.stdout) if "/arch" in path}
    assert compiled
    repository = Repository(open_tree(root))
    said = set()
    for operator in repository.inventory.operators():
        for directory in repository.builds.of(operator.path).tiling_of(operator.path, soc).directories:
            said.update(str(file.relative_to(root / top)) for file in (root / operator.host_dir / directory).glob("*"))
    assert said == compiled


@pytest.fixture
def transformer(tmp_path):
    return Tree(shutil.copytree(PROJECT / "fixtures" / "transformer-demo", tmp_path / "transformer"))


def socs_selected_by(tree, path):
    return set(names_by_soc(tree, *tree.changed(path)))


def lacks_tiling(tree):
    found = tree.run("check", "--select", "no-tiling-source", "--format", "json").stdout
    messages = " ".join(finding["message"] for finding in json.loads(found)["findings"])
    return sorted(set(re.findall(r"ascend\w+", messages)))


def test_table_with_what_the_build_and_the_operator_add(transformer):
    assert transformer.lines("tiling", "--soc", "mc62", "rope") == ["arch35", "arch38"]
    assert transformer.lines("tiling", "--soc", "950", "route_tokens") == []
    more = 'if("arch22" IN_LIST ARCH_DIRECTORY)\nlist(APPEND ARCH_DIRECTORY shared)\nendif()\ninclude(cmake/func.cmake)'
    transformer.replace("CMakeLists.txt", "include(cmake/func.cmake)", more)
    own = (
        'if(ASCEND_COMPUTE_UNIT STREQUAL "ascend910b")\nlist(APPEND ARCH_DIRECTORY arch21)\nendif()\nforeach(directory'
    )
    transformer.replace("cmake/func.cmake", "foreach(directory", own)
    transformer.write("attention/window_attention/op_host/arch21/old_tiling.cpp")
    assert transformer.lines("tiling", "--soc", "910b", "window_attention") == ["arch21", "arch22", "shared"]
    assert transformer.lines("tiling", "--soc", "910_93", "window_attention") == ["arch22", "shared"]


def test_table_narrows_a_change_and_finds_a_soc_without_tiling(transformer):
    host = "attention/window_attention/op_host"
    assert socs_selected_by(transformer, f"{host}/arch22/window_attention_tiling.cpp") == {"ascend910b", "ascend910_93"}
    assert lacks_tiling(transformer) == []
    shutil.rmtree(transformer.root / host / "arch22")
    assert lacks_tiling(transformer) == ["ascend910_93", "ascend910b"]


@pytest.mark.parametrize(
    ("sources", "compiling", "missing"),
    [
        (
            "foreach(ARCH ${ARCH_DIRECTORY})\nif(ARCH STREQUAL arch35)\n"
            "target_sources(tiling_obj PRIVATE ${ARCH}/pick_tiling.cpp)\nendif()\nendforeach()",
            {"ascend950"},
            ["ascend910b"],
        ),
        ("target_sources(tiling_obj PRIVATE ./arch35/pick_tiling.cpp)", {"ascend910b", "ascend950"}, []),
        ("target_sources(tiling_obj PRIVATE $ENV{SOURCES})", set(), []),
    ],
)
def test_operator_that_adds_its_tiling_by_hand(transformer, sources, compiling, missing):
    transformer.operator("moe/pick", add("ascend910b", "ascend950"))
    source = "moe/pick/op_host/arch35/pick_tiling.cpp"
    transformer.write(source)
    transformer.write("moe/pick/op_host/CMakeLists.txt", f"add_modules_sources(OPTYPE pick)\n{sources}")
    explained = json.loads(transformer.run("explain", "pick", "--format", "json").stdout)["operators"]
    assert {entry["soc"] for entry in explained if source in entry["sources"]} == compiling
    assert socs_selected_by(transformer, source) >= (compiling or {"ascend910b", "ascend950"})
    assert lacks_tiling(transformer) == missing


def test_row_that_the_table_lacks_is_a_problem(transformer):
    transformer.replace("CMakeLists.txt", " arch38)", ")")
    assert "CMakeLists.txt:12: problem" in transformer.error("tiling", "--soc", "mc62", "rope", status=3)


@pytest.mark.parametrize("cmake", ["", "npu_op_package(a)\nfile(GLOB b */op_host/arch35/*)"])
def test_directory_that_is_picked_in_another_way_is_a_problem(tree, cmake):
    tree.write("CMakeLists.txt", cmake)
    tree.operator("nn/pick", add("ascend950"))
    assert tree.lines("tiling", "--soc", "950", "pick") == []
    tree.write("nn/pick/op_host/arch35/pick_tiling.cpp")
    assert "cannot tell which SoCs get arch35/" in tree.error("tiling", "--soc", "950", "pick", status=3)
    tree.write("opscan.toml", '[[build]]\ntiling = "none"')
    assert tree.lines("tiling", "--soc", "950", "pick") == []


def test_further_keyword_of_the_macro_ends_a_list(tree):
    with_macro(tree, MACRO % ("API_DIR", FIRST))
    tree.operator("nn/pick", "", "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35 API_DIR api)")
    assert tree.lines("tiling", "--soc", "950", "pick") == ["arch35"]
