import pytest

from opscan.socs import SocTable
from tests.support.tree import by_arch

VARIABLES = "cmake/soc_arch_variables.cmake"


def table(tree):
    return {row["soc"]: (row["arch"], row["source"]) for row in tree.json("socs")["socs"]}


@pytest.mark.parametrize(
    ("soc", "spellings"),
    [
        ("ascend910b", "910b ASCEND910B Ascend910B1 910B2C 910B4-1"),
        ("ascend910", "910 Ascend910A"),
        ("ascend910_93", "910_93 Ascend910_9391"),
        ("ascend310p", "Ascend310P3"),
        ("ascend310b", "Ascend310B1"),
        ("ascend950", "950 Ascend950PR_9599 Ascend950DT_9591"),
        ("ascend960dt", "Ascend960DT_968B7"),
        ("ascend5162", "ascend5162a"),
        ("kirinx90", "KirinX90"),
    ],
)
def test_spellings(soc, spellings):
    assert {SocTable.shipped().parse_soc(typed) for typed in spellings.split()} == {soc}


@pytest.mark.parametrize(
    ("typed", "advice"), [("ascend905", "ascend950"), ("ascend910_95", "ascend950"), ("dav_2201", "ascend910b")]
)
def test_unknown_soc_names_the_nearest(demo, typed, advice):
    assert advice in demo.error("supports", "--soc", typed)


def test_tree_replaces_the_table_and_the_config_amends_it(tree):
    tree.write(VARIABLES, 'set(ASCEND_ALL_COMPUTE_UNIT "ascend950" "old" ascend5162a)\n'
               'set(SOC_TO_ARCH_VALUES "dav_3510" "" dav_5162)')  # fmt: skip
    tree.write("opscan.toml", '[archs]\nDAV_3510 = ["ascend950", "ascend951"]')
    tree.operator("math/a", by_arch("DAV_3510") + by_arch("DAV_5162"))
    assert table(tree) == {
        "ascend950": ("dav_3510", "opscan.toml"),
        "ascend951": ("dav_3510", "opscan.toml"),
        "ascend5162a": ("dav_5162", VARIABLES),
        "old": (None, VARIABLES),
    }
    assert tree.lines("list") == ["a\tmath/a\tascend5162a,ascend950,ascend951"]
    assert tree.lines("supports", "--soc", "5162") == ["a"]


def test_older_tree_only_adds_names(tree):
    tree.write("CMakeLists.txt", 'set(ASCEND_ALL_COMPUTE_UNIT\n "ascend950;mc62cm12a" CACHE STRING "all")')
    found = table(tree)
    assert found["mc62cm12a"] == (None, "CMakeLists.txt")
    assert found["ascend350"] == found["ascend950"] == ("dav_3510", "built in")


def test_lists_of_unequal_length_are_an_error(tree):
    tree.write(VARIABLES, "set(ASCEND_ALL_COMPUTE_UNIT a b)\nset(SOC_TO_ARCH_VALUES dav_1)")
    assert "has 2 names" in tree.error("socs")


def test_build_script_lists_socs_if_cmake_does_not(tree):
    tree.write("build.sh", 'SUPPORT_COMPUTE_UNIT_SHORT=("ascend910b"\n  "ascend910_95")\n')
    assert "ascend910_95\t-\tbuild.sh" in tree.lines("socs")
    tree.write("CMakeLists.txt", "set(ASCEND_ALL_COMPUTE_UNIT ascend950)")
    assert "ascend910_95" not in tree.output("socs")
