"""`opscan port` on a small build that real cmake can configure."""

import json

import pytest

from tests.port.build import OPTIONS, write_build
from tests.support.tree import add, by_arch, definition

PORT = ("port", "--soc", "350", "--like", "950")
DEFINITION = "math/op/op_host/op_def.cpp"
CMAKE = "math/op/CMakeLists.txt"
KEYS = "add_modules_sources(COMPUTE_UNIT ascend950 TILING_DIR arch35)\n"
KERNEL = "add_kernel_sources(KERNEL_SRC arch35/op.cpp COMPUTE_UNITS ascend950 OPTIONS -O1)\n"


@pytest.fixture
def build(tree):
    write_build(tree)
    tree.operator("math/op", add("ascend950"), cmake=KEYS + KERNEL)
    tree.write("math/op/op_host/arch35/op_tiling.cpp")
    tree.write("math/op/op_kernel/arch35/op.cpp")
    return tree


def entry(name, **more):
    return json.dumps({"name": name, "compute_units": ["ascend950"], **more})


def test_gives_all_that_the_model_has_and_a_second_run_changes_nothing(build):
    build.write(CMAKE, (KEYS + KERNEL.replace(" OPTIONS -O1", "")).replace("\n", "\r\n"))
    build.write("math/op/op_host/config/ascend950/op_binary.json", '{"op_type": "Op"}')
    build.write("math/op/op_host/config/ascend950/op_runtime_kb.json", "{}")
    build.write(OPTIONS, f"[\n{entry('Op', compile_options={'ascend950': ['-g']})}\n]\n")
    build.commit()
    assert "--- /dev/null\n" in build.output(*PORT, "op")
    build.output(*PORT, "op", "--write")
    assert build.git("status", "--short", "-uall").split()[1::2] == [
        CMAKE,
        DEFINITION,
        OPTIONS,
        "math/op/op_host/config/ascend350/op_binary.json",
    ]
    assert add("ascend950", "ascend350") in build.read(DEFINITION)
    assert build.read(CMAKE) == (
        "add_modules_sources(COMPUTE_UNIT ascend950 ascend350 TILING_DIR arch35 arch35)\r\n"
        "add_kernel_sources(KERNEL_SRC arch35/op.cpp COMPUTE_UNITS ascend950 ascend350)\r\n"
    )
    assert '"ascend350"], "compile_options": {"ascend950": ["-g"], "ascend350": ["-g"]}}' in build.read(OPTIONS)
    assert build.output(*PORT, "op") == ""


def test_adds_no_key_that_the_build_does_not_need(build):
    build.replace("cmake/func.cmake", "# alias", 'string(REPLACE "350" "950" wanted ${wanted})')
    build.output(*PORT, "op", "--write")
    assert build.read(CMAKE).startswith(KEYS)


def test_a_key_is_added_in_a_branch_that_only_an_option_takes(build):
    build.write(CMAKE, f'option(CLOSED "" OFF)\nif(CLOSED)\n{KEYS}endif()\n')
    build.output(*PORT, "op", "--write")
    assert "ascend950 ascend350 TILING_DIR arch35 arch35" in build.read(CMAKE)


def test_completes_an_operator_that_registers_the_soc_already(build):
    build.operator("math/op", add("ascend950", "ascend350"))
    assert "ported math/op: CMake\n" in build.error(*PORT, "op", status=0)


def test_another_arch_keeps_its_own_tiling_and_gets_a_row(build):
    keys = "add_modules_sources(COMPUTE_UNIT ascend950 ascend910b TILING_DIR arch35 arch22)\n"
    build.write(CMAKE, keys)
    build.write("math/op/op_host/arch22/op_tiling.cpp")
    build.write("math/op/README.md", "| 产品 | 是否支持 |\n|-|-|\n| Ascend 950PR | √ |\n| Atlas A2 | × |\n")
    said = build.error("port", "--soc", "a2", "--like", "950", "op", "--write", status=0)
    assert said.startswith("warning: ascend910b (dav_2201) and ascend950 (dav_3510) are not of one arch")
    assert "ascend910b keeps tiling of its own" in said
    assert build.read(CMAKE) == keys
    assert "| Atlas A2 | √ |" in build.read("math/op/README.md")


def test_a_readme_that_cannot_be_read_is_left_to_a_person(build):
    readme = build.write("math/op/README.md", "| Atlas A2 | × |\n".encode("gbk"))
    before = readme.read_bytes()
    said = build.error("port", "--soc", "a2", "--like", "950", "op", "--write", status=0)
    assert "note: math/op/README.md:1: ascend910b is not marked" in said
    assert readme.read_bytes() == before


def test_a_call_for_an_arch_is_a_model_for_another_arch(build):
    build.operator("math/op", "OpAICoreConfig c;\n" + by_arch("DAV_3510", "c"))
    build.output("port", "--soc", "a2", "--like", "950", "op", "--write")
    assert add("ascend910b", config="c") in build.read(DEFINITION)


def test_one_operator_that_cannot_be_written_leaves_the_others_their_lines_of_a_shared_file(build):
    for name in ("a", "b"):
        build.operator(f"math/{name}", add("ascend950"), cmake="")
    build.write(OPTIONS, f"[\n{entry('A')},\n{entry('B')},\n{entry('Op', auto_sync=False)}\n]\n")
    build.write("math/b/op_host/config/ascend950/b_binary.json", "{}")
    build.write("math/b/op_host/config/ascend350")
    before = build.read("math/b/op_host/b_def.cpp")
    assert "skipped math/b: math/b/op_host/config/ascend350:1: " in build.error(*PORT, "math", "--write", status=1)
    assert [len(each["compute_units"]) for each in json.loads(build.read(OPTIONS))] == [2, 1, 2]
    assert build.read("math/b/op_host/b_def.cpp") == before


def test_each_branch_and_a_call_at_file_scope_are_repeated(build):
    build.operator(
        "math/op", f"#ifdef FAST\nOpAICoreConfig c;\n{add('ascend950', config='c')}#else\n{add('ascend950')}#endif"
    )
    config = "static OpAICoreConfig Make() { OpAICoreConfig c; return c; }\n"
    call = "REGISTER_OP_AICORE_CONFIG(Late, ascend950, Make);\n"
    build.operator("math/late", "", cmake="", after=config + call)
    build.output(*PORT, "math", "--write")
    assert build.read(DEFINITION).count("ascend350") == 2
    assert call + call.replace("950", "350") in build.read("math/late/op_host/late_def.cpp")


def test_operators_that_share_a_file_are_all_ported(tree):
    tree.write("op_host/both.cpp", "".join(definition(add("ascend950"), type=name) for name in "AB"))
    tree.output(*PORT, ".", "--write")
    assert tree.lines("supports", "--soc", "350") == tree.lines("supports", "--soc", "950") != []


def test_a_simplified_key_for_the_model_becomes_one_for_the_new_soc(build):
    build.write("math/op/op_host/config/ascend950/op_simplified_key.ini", "[Op]\ndefault=0\nascend950=None\n")
    build.output(*PORT, "op", "--write")
    assert build.read("math/op/op_host/config/ascend350/op_simplified_key.ini") == "[Op]\ndefault=0\nascend350=None\n"


@pytest.mark.parametrize(
    ("settings", "is_needed"),
    [
        ({"compile_options": {"ascend950": ["-g"]}, "impl_mode": ""}, False),
        ({"auto_sync": False}, True),
        ({"impl_mode": "high_precision,high_performance"}, True),
    ],
)
def test_an_entry_that_the_cmake_replaces_is_left_alone(build, settings, is_needed):
    build.write(OPTIONS, f"[\n{entry('Op', **settings)}\n]\n")
    assert (OPTIONS in build.output(*PORT, "op")) == is_needed


@pytest.mark.parametrize("present", ["op_binary.json", "op_simplified_key.ini"])
def test_completes_a_binary_config_that_was_copied_in_part(build, present):
    files = {"op_binary.json": '{"op_type": "Op"}', "op_simplified_key.ini": "[Op]\ndefault=1\n"}
    for name, text in files.items():
        build.write(f"math/op/op_host/config/ascend950/{name}", text)
    build.write(f"math/op/op_host/config/ascend350/{present}", files[present])
    build.output(*PORT, "op", "--write")
    assert {name: build.read(f"math/op/op_host/config/ascend350/{name}") for name in files} == files


def test_a_config_that_the_build_ignores_is_not_copied(build):
    build.write("math/op/op_host/config/ascend950/op_950_binary.json", "{}")
    assert "op_950_binary.json:1: this config is not copied" in build.error(*PORT, "op", "--write", status=0)
    assert not (build.root / "math/op/op_host/config/ascend350").exists()


def test_says_what_a_binary_config_of_its_own_does_not_get(build):
    build.write("math/op/op_host/config/ascend950/op_binary.json", '{"op_list": [{}]}')
    build.write("math/op/op_host/config/ascend950/op_simplified_key.ini", "[Op]\ndefault=1\n")
    build.write("math/op/op_host/config/ascend350/op_binary.json", '{"op_list": []}')
    assert "so op_simplified_key.ini is not copied" in build.error(*PORT, "op", status=0)


@pytest.mark.parametrize("table", ["|Ascend 950PR|Atlas A2|\n|-|-|\n|√|×|\n", "|Atlas A2|×(1)|\n|Ascend 950PR|√|\n"])
def test_a_mark_that_cannot_be_read_is_not_passed_over(build, table):
    build.write("math/op/README.md", table)
    said = build.error("port", "--soc", "a2", "--like", "950", "op", status=0)
    assert "note: math/op/README.md:1: ascend910b is not marked" in said
    assert "no plain mark" in build.output("explain", "op", "--soc", "a2")


def unlisted_soc(tree):
    tree.replace("CMakeLists.txt", " ascend350", "")
    tree.replace("cmake/func.cmake", "# alias", "if(NOT wanted IN_LIST ASCEND_ALL_COMPUTE_UNIT)\nreturn()\nendif()")
    return "CMakeLists.txt:3: the build does not list ascend350"


def broken_config(tree):
    tree.write("math/op/op_host/config/ascend950/op_binary.json", "{")
    return "math/op/op_host/config/ascend950/op_binary.json:1: "


def lacks_model(tree):
    tree.operator("math/op", add("ascend910b"))
    return f"{DEFINITION}:10: it lacks the model ascend950; it has ascend910b"


def served_by_another(tree):
    tree.operator("math/op_v2", add("ascend350"), type="Op")
    return "math/op_v2/op_host/op_v2_def.cpp:5: math/op_v2 already defines Op for ascend350"


def shared_helper(tree):
    tree.write("math/common/socs.h", 'inline void Add(ops::OpDef& op) { op.AICore().AddConfig("ascend950"); }')
    tree.operator("math/op", "Add(*this);", before='#include "../../common/socs.h"\n')
    return f"{DEFINITION}:6: ascend950 is registered through the helper or macro Add"


def shared_keys(tree):
    tree.write("cmake/keys.cmake", "set(KEYS ascend950)\n")
    tree.write(CMAKE, "include(${CMAKE_SOURCE_DIR}/cmake/keys.cmake)\n" + KEYS.replace("ascend950", "${KEYS}"))
    return f"{CMAKE}:2: the build takes math/op/op_host/arch35/op_tiling.cpp for ascend950 and not for ascend350"


def linked_cmake(tree):
    (tree.root / CMAKE).rename(tree.root / "shared.txt")
    (tree.root / CMAKE).symlink_to("../../shared.txt")
    return f"{CMAKE}:1: the file is reached through a symbolic link"


def broken_options(tree):
    tree.write(OPTIONS, f"[\n{entry('Op')},\n]")
    return f"{OPTIONS}:3: the file is not valid JSON"


@pytest.mark.parametrize(
    "spoil",
    [
        lacks_model,
        served_by_another,
        shared_helper,
        shared_keys,
        linked_cmake,
        broken_options,
        broken_config,
        unlisted_soc,
    ],
)
def test_an_operator_is_left_alone_whole(build, spoil):
    reason = spoil(build)
    build.commit()
    assert f"skipped math/op: {reason}" in build.error(*PORT, "op", "--write", status=1)
    assert build.git("status", "--short") == ""


def test_bad_socs(build):
    assert "unknown SoC 'nope'" in build.error("port", "--soc", "nope", "--like", "950", "op")
    assert "both name ascend950" in build.error("port", "--soc", "a5", "--like", "950", "op")
    said = build.error("port", "--soc", "310p", "--like", "950", "op", status=0)
    assert said.startswith("CMakeLists.txt:3: warning: the build does not list ascend310p")


def test_lists_the_places_of_the_build(build):
    build.write("build.sh", "socs=(ascend950 ascend350)\n[ $1 = Ascend950PR_9599 ]\necho ascend9501\n")
    build.write("scripts/names.py", 'NAMES = {\n  "ascend950": "Ascend950PR",\n  "ascend350": "Ascend350_355e",\n}\n')
    build.write("scripts/ci/ascend950/list.txt")
    assert build.lines(*PORT) == [
        "build.sh:2: [ $1 = Ascend950PR_9599 ]",
        "scripts/ci/ascend950/list.txt:1: (the path names ascend950)",
    ]
