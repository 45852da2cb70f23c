"""The rule that finds an operator which was ported only in part, and its fix."""

import pytest

from tests.port.build import OPTIONS, write_build
from tests.support.tree import add

CHECK = ("check", "--select", "differs-from-sibling")
FOR_950 = "add_kernel_sources(KERNEL_SRC arch35/op.cpp COMPUTE_UNITS ascend950)\n"
FOR_910B = "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)\n"
BRANCH = 'if(ASCEND_COMPUTE_UNIT STREQUAL "ascend950")\nadd_kernel_sources(OPTIONS {})\n{}endif()\n'
BOTH = '"compute_units": ["ascend950", "ascend350"]'


@pytest.mark.parametrize(
    ("cmake", "entry", "lack"),
    [
        (FOR_950, "", "the kernel source math/op/op_kernel/arch35/op.cpp"),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", "", "the options AUTO_SYNC=false"),
        (BRANCH.format("-g -O1", "else()\nadd_kernel_sources(OPTIONS -g)\n"), "", "the options -O1"),
        ("", '"compute_units": ["ascend950"], "auto_sync": false', "the options auto_sync=false"),
        ("", BOTH + ', "compile_options": {"ascend950": ["-g"]}', "the options -g"),
        (FOR_910B + FOR_950, "", "the kernel source math/op/op_kernel/arch35/op.cpp"),
        (FOR_950.replace("ascend950", "ascend910b ascend950"), "", "the kernel source math/op/op_kernel/arch35/op.cpp"),
        (FOR_910B + FOR_950.replace("ascend950", "ascend950 ascend350"), "", None),
        (FOR_950.replace("ascend950", "ascend950 ascend350"), "", None),
        (FOR_950.replace("arch35/", ""), "", None),
        (FOR_950 + "add_kernel_sources(KERNEL_SRC op.cpp COMPUTE_UNITS ascend350)", "", None),
        (BRANCH.format("-DFEATURE", ""), "", None),
        ("", '"compute_units": ["ascend950"], "auto_sync": true', None),
        ("", BOTH + ', "auto_sync": {"ascend950": false, "ascend350": true}', None),
        ("add_kernel_sources(AUTO_SYNC false)", '"compute_units": ["ascend950"], "auto_sync": false', None),
    ],
)
def test_finds_and_mends_what_a_sibling_lacks(tree, cmake, entry, lack):
    write_build(tree)
    tree.operator("math/op", add("ascend950", "ascend350", "ascend910b"), cmake=cmake)
    tree.write("math/op/op_kernel/op.cpp")
    tree.write("math/op/op_kernel/arch35/op.cpp")
    tree.write(OPTIONS, f'[{{"name": "Op", {entry}}}]' if entry else "[]")
    messages = [finding["message"] for finding in tree.json(*CHECK)["findings"]]
    assert messages == ([f"ascend350 lacks {lack}, which ascend950 gets here"] if lack else [])
    if lack:
        tree.run(*CHECK, "--fix", "--unsafe-fixes")
        assert tree.json(*CHECK)["findings"] == []
