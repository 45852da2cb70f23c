"""The keys of tiling directories move with the calls, and no SoC loses or changes its tiling."""

import pytest

from tests.support.tree import DEMO, add, by_arch

CMAKE = "math/op/CMakeLists.txt"
FILE = "math/op/op_host/op_def.cpp"
ALL = add("ascend910b", "ascend910_93", "ascend950")
CALL = "add_all_modules_sources(OPTYPE op COMPUTE_UNIT ${K} TILING_DIR ${D})\n"
KERNELS = "add_kernel_sources(KERNEL_SRC a.cpp COMPUTE_UNITS ${K})\n"


def lists(keys, directories, rest=CALL):
    return f"set(K {keys})\nset(D {directories})\n{rest}"


def inline(keys, directories):
    return f"add_modules_sources(COMPUTE_UNIT {keys} TILING_DIR {directories})\n"


@pytest.fixture
def moved(tree):
    """A tree whose CMake knows archs."""
    tree.write("cmake/soc_arch_variables.cmake", (DEMO / "cmake/soc_arch_variables.cmake").read_bytes())
    return tree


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
        (lists("ascend950", "c", CALL + "add_kernel_sources(COMPUTE_UNITS x OPTIONS ${K})"), "() reads K too"),
        (lists("ascend950", "c", CALL + KERNELS + "install(DIRECTORY ${D})"), "() reads K too"),
        ('if(NOT SOC STREQUAL "ascend950")\nreturn()\nendif()\n' + inline("ascend950", "c"), "this if()"),
        ('if(SOC STREQUAL "ascend950")\nadd_subdirectory(op_host/arch35)\nendif()', "this if()"),
        (lists("ascend950", "c", CALL + "set(L ${K})\nif(x IN_LIST L)\nendif()"), "if() reads L too"),
        (lists('ascend950 CACHE STRING ""', "c"), "other directories"),
        ("set(N 950)\n" + lists("ascend${N}", "c"), "not spelt out"),
        (inline("ascend950 ascend350", "c d"), "ascend350 has tiling from d"),
        (inline("ascend350", "d"), "ascend950 has tiling from no subdirectory"),
        ('if(SOC STREQUAL "ascend950")\ntarget_sources(x PRIVATE a/op_tiling.cpp)\nendif()', "this if()"),
    ],
)
def test_no_soc_is_gained_without_its_tiling(moved, cmake, reason):
    moved.operator("math/op", add("ascend950"), cmake=cmake)
    done = moved.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert reason in done.stderr


def test_no_soc_is_gained_from_a_sibling_without_tiling(moved):
    moved.operator("math/op", add("ascend950"), cmake="add_all_modules_sources(OPTYPE op)")
    moved.write("math/op/op_host/arch35/op_tiling.cpp")
    done = moved.run("migrate", "--widen")
    assert (done.returncode, done.stdout) == (0, "")
    assert "ascend350 would get no tiling: ascend950 has none itself" in done.stderr


def test_says_where_a_readme_denies_a_gained_soc(moved):
    moved.operator("math/op", add("ascend910b"))
    moved.write("math/op/README.md", "| Atlas A2 | √ |\n| Atlas A3 | × |\n| Ascend 950PR | × |\n")
    notes = [each for each in moved.error("migrate", "--widen", status=0).splitlines() if "note:" in each]
    assert notes == ["  note: math/op/README.md:2: this row denies ascend910_93; mark it √"]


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


def test_says_where_a_gained_soc_has_no_entry(moved):
    moved.operator("math/op", ALL)
    moved.write("math/op/op_host/config/ascend950/op_binary.json", "{}")
    moved.write("math/op/op_kernel/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ascend950)")
    options = "scripts/kernel/binary_config/ascendc_config.json"
    moved.write(options, '[\n{"name": "Op", "compute_units": ["ascend950"]}\n]')
    said = moved.error("migrate", "--widen", status=0)
    assert "no such binary config in config/ascend350/" in said
    assert f"{options}:2: no entry for Op names ascend350" in said
    assert "op_kernel/CMakeLists.txt:1: this add_kernel_sources() names ascend950, but not ascend350" in said
    moved.write(options, "[")
    assert "cannot tell whether ascend350 has an entry" in moved.error("migrate", "--widen", status=0)


def test_warns_of_a_build_that_searches_for_the_old_call(tree):
    tree.operator("math/op", ALL)
    search = 'function(check_op_supported A B C D)\n# AddConfigByArch\nset(cmd "grep AddConfig")\nendfunction()\n'
    tree.write("cmake/gen_ops_info.cmake", search)
    said = tree.error("migrate", status=0)
    assert "cmake/gen_ops_info.cmake:1: warning: check_op_supported" in said
    assert "Opscan.cmake" in said
    tree.write("CMakeLists.txt", "include(Opscan)\n")
    assert "warning" not in tree.error("migrate", status=0)
    tree.write("CMakeLists.txt")
    tree.write("cmake/gen_ops_info.cmake", search.replace('AddConfig"', 'AddConfig|AddConfigByArch"'))
    assert "warning" not in tree.error("migrate", status=0)
