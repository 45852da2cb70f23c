"""A check gives the same findings however its work is shared among the cores."""

import pytest

from tests.signatures.definitions import parameter
from tests.support.tree import add

OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
TOP = """project(ops)
file(GLOB OPERATORS math/*)
foreach(OPERATOR ${OPERATORS})
  add_subdirectory(${OPERATOR})
endforeach()
"""
README = "|产品|是否支持|\n|-|-|\n|Ascend 950PR/Ascend 950DT|×|{}\n"


@pytest.mark.parametrize("count", [3, 40, 100])
def test_each_finding_comes_once(tree, count):
    tree.write("CMakeLists.txt", TOP)
    tree.write(OPTIONS, '[{"name": "Op0", "compute_units": ["ascend95"]}]')
    body = parameter("Input", "x", "FLOAT16 BF16") + add("ascend950")
    for number in range(count):
        cmake = f"add_all_modules_sources(OPTYPE op{number} COMPUTE_UNIT ascend951 TILING_DIR arch35)\n"
        tree.operator(f"math/op{number}", body, cmake=cmake)
        comment = "" if number else " <!-- opscan: ignore=readme-denies-support -->"
        tree.write(f"math/op{number}/README.md", README.format(comment))

    on_one_core, on_all = tree.run("check"), tree.spawn("check")
    assert (on_all.returncode, on_all.stdout, on_all.stderr) == (1, on_one_core.stdout, on_one_core.stderr)
    assert on_all.stdout.count("[unknown-soc]") == count + 1
    assert on_all.stdout.count("[readme-denies-support]") == count - 1
