"""The lines that the adoption guides tell people to paste, run on the sample repositories."""

import re

import pytest

from tests.support.tree import PROJECT


def blocks(page, language):
    text = (PROJECT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_bash(tree, *lines):
    done = tree.call("bash", "-e", "-o", "pipefail", "-c", "\n".join(lines))
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_cmake_lines_find_the_module(demo):
    pages = ("adopting.md", "adopting-ops-math.md", "adopting-ops-nn.md")
    (lines,) = {block for page in pages for block in blocks(page, "cmake")}
    question = 'check_op_supported(outer math/outer ascend950 said)\nmessage(STATUS "answer ${said}")'
    demo.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(Ops NONE)\n{lines}{lines}{question}")
    assert "answer TRUE" in demo.call("cmake", "-S", ".", "-B", "build").stdout


def test_the_selection_of_ops_nn(demo):
    _, listed = demo.changed("conversion/stack/op_host/stack_def.cpp")
    settings = f"CHANGED_FILES='{listed}'; ENABLE_EXPERIMENTAL=FALSE"
    printed = run_bash(demo, settings, blocks("adopting-ops-nn.md", "bash")[0], 'echo "$CMAKE_ARGS"')
    assert printed == "-DASCEND_OP_NAME=stack -DASCEND_COMPILE_OPS=concat;stack"


@pytest.mark.parametrize(
    ("changed", "expected"),
    [(["mc2/gather/op_host/gather_def.cpp", "moe/route/op_host/route_def.cpp"], "[gather;] [route;]"), ([], "[] []")],
)
def test_the_split_of_ops_transformer(tree, changed, expected):
    tree.operator("mc2/gather")
    tree.operator("moe/route")
    _, listed = tree.changed(*changed)
    split = blocks("adopting-ops-transformer.md", "bash")[1]
    settings = f"CURRENT_DIR=.; PR_CHANGED_FILES='{listed}'"
    assert run_bash(tree, settings, split, 'echo "[$TEST_MC2] [$TEST_EXCLUDE_MC2]"') == expected
