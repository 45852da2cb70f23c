"""The keys of tiling directories move with the calls, and no SoC loses or changes its tiling."""

import pytest

from tests.migrate import macros
from tests.support.tree import add, by_arch

CMAKE = "math/op/CMakeLists.txt"
FILE = "math/op/op_host/op_def.cpp"
ALL = add("ascend910b", "ascend910_93", "ascend950")
CALL = "add_all_modules_sources(OPTYPE op COMPUTE_UNIT ${K} TILING_DIR ${D})\n"
IS_950 = 'ASCEND_COMPUTE_UNIT STREQUAL "ascend950"'
KERNELS = "add_kernel_sources(KERNEL_SRC a.cpp COMPUTE_UNITS ${K})\n"


def lists(keys, directories, rest=CALL):
    return f"set(K {keys})\nset(D {directories})\n{rest}"


def inline(keys, directories):
    return f"add_modules_sources(COMPUTE_UNIT {keys} TILING_DIR {directories})\n"


MOVES = {
    "variables": (
        lists('"ascend310p" "ascend910_93" "ascend910b" "ascend950"', '"a" "b" "b" "c"'),
        lists('"ascend310p" "dav_2201" "dav_3510"', '"a" "b" "c"'),
    ),
    "in the call": (inline("ascend910b ascend950 ascend910_93", "b c b"), inline("dav_2201 dav_3510", "b c")),
    "quoted lists": (
        lists('"ascend910b;ascend910_93;ascend950"', '"b;b;c"'),
        lists('"dav_2201;dav_3510"', '"b;c"'),
    ),
    "first of a list": (
        lists('ascend910b "ascend910_93;ascend950"', 'b;b "c"'),
        lists('dav_2201 "dav_3510"', 'b "c"'),
    ),
    "one a line": (
        lists("\n  ascend910b # A2\n  ascend910_93 # A3\n", "\n  b\n  b\n"),
        lists("\n  dav_2201 # A2\n  # A3\n", "\n  b\n"),
    ),
    "two directories each": (
        inline("ascend910b ascend910b ascend910_93 ascend910_93", "a b b a"),
        inline("dav_2201 dav_2201", "a b"),
    ),
    "appended": (
        lists("ascend950", "c", f"list(APPEND K ascend350)\nlist(APPEND D c)\n{CALL}"),
        lists("dav_3510", "c", f"list(APPEND K)\nlist(APPEND D)\n{CALL}"),
    ),
    "two calls share the lists": (
        lists("ascend910b ascend910_93", "b b", CALL * 2),
        lists("dav_2201", "b", CALL * 2),
    ),
    "siblings differ": (
        inline("ascend910b ascend910_93 ascend950", "a b c"),
        inline("ascend910b ascend910_93 dav_3510", "a b c"),
    ),
    "a sibling has none": (inline("ascend910b ascend950", "b c"), inline("ascend910b dav_3510", "b c")),
    "kernels read the keys": (
        lists('"ascend950" ascend310p', "c a", KERNELS + CALL),
        lists('"ascend950" "ascend350" ascend310p', "c c a", KERNELS + CALL),
    ),
    "kernels read a quoted list": (
        lists('"ascend950;ascend310p"', '"c;a"', KERNELS + CALL),
        lists('"ascend950;ascend350;ascend310p"', '"c;c;a"', KERNELS + CALL),
    ),
    "one word serves twice": (lists("ascend910b ascend910_93", "b", CALL.replace("${D}", "${D} ${D}")),) * 2,
    "the arch is there": (inline("dav_3510 ascend950", "c d"),) * 2,
}


def test_keys_move(moved):
    for index, (before, _) in enumerate(MOVES.values()):
        moved.operator(f"math/op{index}", ALL, cmake=before)
    assert f"{len(MOVES)} moved ({len(MOVES)} widened, 0 only" in moved.error("migrate", "--widen", "--write", status=0)
    assert {title: moved.read(f"math/op{index}/CMakeLists.txt") for index, title in enumerate(MOVES)} == {
        title: after for title, (_, after) in MOVES.items()
    }
    assert moved.output("migrate", "--widen", "--check") == ""


@pytest.mark.parametrize(
    ("cmake", "reason"),
    [
        (
            lists("ascend950", "c", CALL + "add_kernel_sources(COMPUTE_UNITS x OPTIONS ${K})"),
            "add_kernel_sources() depends on the lists",
        ),
        (
            lists("ascend950", "c", CALL + KERNELS + "install(DIRECTORY ${D})"),
            "add_kernel_sources() depends on the lists",
        ),
        (f"if(NOT {IS_950})\nreturn()\nendif()\n" + inline("ascend950", "c"), "ascend350 would have tiling from no"),
        (f"if({IS_950})\nadd_subdirectory(op_host/c)\nendif()", "c/op_tiling.cpp for only one of"),
        (lists("ascend950", "c", CALL + "set(L ${K})\nif(x IN_LIST L)\nendif()"), "if() depends on the lists"),
        (lists("ascend950", "c", CALL + "set(ALL ${K} PARENT_SCOPE)"), "other directories"),
        ("set(N 950)\n" + lists("ascend${N}", "c"), "not written here"),
        (inline("ascend950 ascend350", "c d"), "ascend350 has tiling from d"),
        (inline("ascend350", "d"), "ascend950 has tiling from no subdirectory"),
        (f"if({IS_950})\ntarget_sources(x PRIVATE op_host/c/op_tiling.cpp)\nendif()", "for only one of"),
    ],
)
def test_no_soc_is_gained_without_its_tiling(moved, cmake, reason):
    moved.operator("math/op", add("ascend950"), cmake=cmake)
    if "op_host/c" in cmake:
        moved.write("math/op/op_host/c/op_tiling.cpp")
        moved.write("math/op/op_host/c/CMakeLists.txt", "target_sources(x PRIVATE op_tiling.cpp)")
    done = moved.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert reason in done.stderr


def test_no_soc_is_gained_from_a_sibling_without_tiling(moved):
    moved.operator("math/op", add("ascend950"), cmake="add_all_modules_sources(OPTYPE op)")
    moved.write("math/op/op_host/arch35/op_tiling.cpp")
    done = moved.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert "ascend350 would get no tiling: ascend950 has none itself" in done.stderr


def test_a_gained_soc_gets_all_that_its_sibling_has(moved):
    kernel = "add_kernel_sources(KERNEL_SRC arch22/op.cpp COMPUTE_UNITS ascend910b)\n"
    moved.operator("math/op", add("ascend910b"), cmake=kernel)
    moved.write("math/op/README.md", "| 产品 | 是否支持 |\n|-|-|\n| Atlas A2 | √ |\n| Atlas A3 | × |\n")
    moved.write("math/op/op_host/config/ascend910b/op_binary.json", '{"op_type": "Op"}')
    options = moved.write(
        "scripts/kernel/binary_config/ascendc_config.json", '[{"name": "Op", "compute_units": ["ascend910b"]}]'
    )
    assert "note:" not in moved.error("migrate", "--widen", "--write", status=0)
    assert "COMPUTE_UNITS ascend910b ascend910_93)" in moved.read("math/op/CMakeLists.txt")
    assert "| Atlas A3 | √ |" in moved.read("math/op/README.md")
    assert moved.read("math/op/op_host/config/ascend910_93/op_binary.json") == '{"op_type": "Op"}'
    assert '["ascend910b", "ascend910_93"]' in options.read_text()


def test_calls_move_even_if_a_subdirectory_reads_the_keys(moved):
    cmake = lists("ascend910b ascend910_93", "b b")
    moved.operator("math/op", ALL, cmake=cmake)
    moved.write("math/op/op_kernel/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ${K})")
    assert "the keys keep SoC names" in moved.error("migrate", "--write", status=0)
    assert moved.read(CMAKE) == cmake
    assert by_arch("DAV_2201") in moved.read(FILE)


def test_keys_and_call_in_two_files(moved):
    moved.operator("math/op", ALL, cmake="set(K ascend910b ascend910_93)\nadd_subdirectory(op_host)\n")
    host = moved.write("math/op/op_host/CMakeLists.txt", "set(D b b)\n" + CALL)
    moved.output("migrate", "--write")
    assert moved.read(CMAKE).startswith("set(K dav_2201)\n")
    assert host.read_text() == "set(D b)\n" + CALL


def test_an_older_tree_keeps_its_keys_until_the_user_says_so(tree):
    cmake = inline("ascend910b ascend910_93 ascend950", "b b c")
    tree.operator("math/op", ALL, cmake=cmake)
    said = tree.error("migrate", "--widen", "--write", status=0)
    assert f"{CMAKE}:1: give ascend350 the same tiling by hand: ascend350 has tiling from no subdirectory" in said
    assert "--cmake-archs" in said
    assert tree.read(CMAKE) == cmake
    assert "the keys keep SoC names: ascend350 has tiling" in tree.error(
        "migrate", "--cmake-archs", "--write", status=0
    )
    assert tree.read(CMAKE) == inline("dav_2201 ascend950", "b c")


def test_a_problem_in_cmake_skips_the_operator(moved):
    moved.operator("math/op", ALL, cmake=inline("ascend910b ascend910_93", "b"))
    done = moved.run("migrate")
    assert (done.returncode, done.stdout) == (3, "")
    assert f"{CMAKE}:1: problem" in done.stderr


def test_says_what_a_gained_soc_cannot_be_given(moved):
    moved.operator("math/op", ALL)
    options = "scripts/kernel/binary_config/ascendc_config.json"
    moved.write(options, '[\n{"name": "Op", "compute_units": ["ascend950"]}')
    said = moved.error("migrate", "--widen", status=0)
    assert "widened math/op" in said
    assert f"note: {options}:2: complete ascend350 by hand: the file is not valid JSON" in said


def own_call(keyword, keys, directories):
    return f"add_all_modules_sources({keyword} {keys} TILING_DIR {directories})\n"


REGULAR = own_call("COMPUTE_UNIT", "ascend910b ascend910_93 ascend950", "b b c")
BY_NAME = own_call("COMPUTE_UNIT", "ascend910b ascend910_93 ascend950 ascend350", "b b c c")


AS_ARCHS = own_call("NPU_ARCH", "dav_2201 dav_3510", "b c")
NO_PICK = macros.ARCHS_APART.replace("file(GLOB", "set(")
OPTIONAL = macros.ARCHS_APART.replace(
    "foreach(directory ${picked})", "if(NOT PACKAGE)\nreturn()\nendif()\nforeach(directory ${picked})"
)
# It parses NPU_ARCH, and does nothing with it.
DEAF = macros.SOCS_ONLY.replace("COMPUTE_UNIT;", "COMPUTE_UNIT;NPU_ARCH;")


@pytest.mark.parametrize(
    ("macro", "flags", "expected", "reason"),
    [
        (macros.ARCHS_APART, ["--widen"], AS_ARCHS, ""),
        (macros.ARCHS_APART, [], REGULAR, "the keys keep SoC names: ascend350 has tiling from no subdirectory"),
        (macros.ARCHS_APART, ["--widen", "--arch=3510"], BY_NAME, "NPU_ARCH takes only archs, and ascend910b must"),
        (macros.MIXED, ["--widen"], AS_ARCHS, ""),
        (macros.MIXED, [], own_call("COMPUTE_UNIT", "dav_2201 ascend950", "b c"), ""),
        (macros.ARCHS_AS_UNITS, ["--widen"], own_call("COMPUTE_UNIT", "dav_2201 dav_3510", "b c"), ""),
        (OPTIONAL, ["--widen"], AS_ARCHS, ""),
        (DEAF, ["--widen"], BY_NAME, ""),
        (NO_PICK, ["--widen"], REGULAR, "pick no directory, so it cannot verify an edit"),
    ],
)
def test_the_first_spelling_that_the_macro_reads_is_kept(moved, macro, flags, expected, reason):
    moved.write("cmake/func.cmake", macro)
    moved.operator("math/op", ALL, cmake=REGULAR)
    assert reason in moved.error("migrate", "--write", *flags, status=0)
    assert moved.read(CMAKE) == expected


@pytest.mark.parametrize("flags", [[], ["--cmake-archs"]])
def test_a_macro_that_takes_no_archs_gets_a_gained_soc_by_name(tree, flags):
    tree.write("cmake/func.cmake", macros.SOCS_ONLY)
    tree.operator("math/op", ALL, cmake=REGULAR)
    said = tree.error("migrate", "--widen", "--write", *flags, status=0)
    assert "does not take the keyword NPU_ARCH, so the tiling keys must keep SoC names" in said
    assert "--cmake-archs" not in said
    assert tree.read(CMAKE) == BY_NAME


def test_keys_stay_where_cmake_gives_the_arch_other_socs_than_opscan_toml(moved):
    moved.write("opscan.toml", '[archs]\ndav_2201 = ["ascend910b"]')
    moved.operator("math/op", add("ascend910b"), cmake=inline("ascend910b", "b"))
    assert "CMake's table gives dav_2201 other SoCs" in moved.error("migrate", "--write", status=0)
    assert moved.read(CMAKE) == inline("ascend910b", "b")


READS = "if(SOC IN_LIST UNITS)\nendif()\n"


@pytest.mark.parametrize(
    ("command", "files", "place"),
    [
        ("include(${CMAKE_SOURCE_DIR}/shared/a.cmake)", {"shared/a.cmake": READS}, "shared/a.cmake:1"),
        ("kernels()", {"cmake/a.cmake": f"macro(kernels)\n{READS}endmacro()"}, "cmake/a.cmake:2"),
        (
            "outer()",
            {"cmake/a.cmake": f"function(inner)\n{READS}endfunction()\nfunction(outer)\ninner()\nendfunction()"},
            "cmake/a.cmake:2",
        ),
        (
            "kernels()",
            {"cmake/a.cmake": "macro(kernels)\nset(rest ITS)\nuse(${UN${rest}})\nendmacro()"},
            "cmake/a.cmake:3",
        ),
        ("add_subdirectory(../../shared shared)", {"shared/CMakeLists.txt": READS}, "shared/CMakeLists.txt:1"),
        ("include(missing.cmake)", {}, f"{CMAKE}:4"),
        ("configure_file(a.h.in a.h)", {"math/op/a.h.in": "@UNITS@"}, f"{CMAKE}:4"),
        ("", {"math/op/tests/ut/CMakeLists.txt": "add_test(a ${UNITS})"}, "math/op/tests/ut/CMakeLists.txt:1"),
        ("", {"cmake/a.cmake": f"macro(never_called)\n{READS}endmacro()"}, None),
    ],
)
def test_a_variable_stays_if_any_cmake_that_sees_it_reads_it(moved, command, files, place):
    cmake = "set(UNITS ascend910b ascend910_93)\nset(D b b)\n" + CALL.replace("{K}", "{UNITS}") + command
    moved.operator("math/op", add("ascend910b", "ascend910_93"), cmake=cmake)
    for file, text in files.items():
        moved.write(file, text)
    said = moved.error("migrate", "--write", status=0)
    assert (moved.read(CMAKE) == cmake) == bool(place)
    assert (f"{place}: the keys keep SoC names" in said) == bool(place)


def test_a_variable_may_have_the_name_of_a_keyword(moved):
    moved.write("cmake/func.cmake", macros.ARCHS_APART)
    cmake = "set(TILING_DIR {})\n" + own_call("{}", "{}", "${{TILING_DIR}}")
    moved.operator("math/op", ALL, cmake=cmake.format("b b", "COMPUTE_UNIT", "ascend910b ascend910_93"))
    moved.output("migrate", "--write")
    assert moved.read(CMAKE) == cmake.format("b", "NPU_ARCH", "dav_2201")


@pytest.mark.parametrize(("row", "is_widened"), [("arch35", True), ("arch38", False)])
def test_a_build_with_one_table_must_give_a_gained_soc_the_same_directory(tree, row, is_widened):
    tree.write(
        "CMakeLists.txt",
        f"set(SOC_VERSION_LIST ascend950 ascend350)\nset(ARCH_DIRECTORY_LIST arch35 {row})\n"
        "list(FIND SOC_VERSION_LIST ${ASCEND_COMPUTE_UNIT} row)\nlist(GET ARCH_DIRECTORY_LIST ${row} ARCH_DIRECTORY)\n"
        "add_subdirectory(moe/op)",
    )
    tree.operator("moe/op", add("ascend950"), cmake="add_modules_sources()")
    tree.write("moe/op/op_host/arch35/op_tiling.cpp")
    said = tree.error("migrate", "--widen", status=0)
    assert ("widened moe/op" in said) == is_widened
    assert ("arch35/op_tiling.cpp for only one of ascend950 and ascend350" in said) != is_widened
