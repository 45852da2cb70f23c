"""The lines that the adoption guides tell people to paste, run on the sample repositories."""

import pytest

from tests.test_docs import REFERENCE, blocks


def lines_with(text):
    (block,) = [block for block in blocks(REFERENCE / "upstream.md", "bash|cmake") if text in block]
    return block


def run_bash(tree, *lines):
    done = tree.call("bash", "-e", "-o", "pipefail", "-c", "\n".join(lines))
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_cmake_lines_find_the_module(demo):
    lines = lines_with("include(Opscan)")
    question = 'check_op_supported(outer math/outer ascend950 said)\nmessage(STATUS "answer ${said}")'
    demo.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(Ops NONE)\n{lines}{lines}{question}")
    assert "answer TRUE" in demo.call("cmake", "-S", ".", "-B", "build").stdout


def test_the_selection_of_ops_nn(demo):
    _, listed = demo.changed("conversion/stack/op_host/stack_def.cpp")
    settings = f"CHANGED_FILES='{listed}'; ENABLE_EXPERIMENTAL=FALSE"
    printed = run_bash(demo, settings, lines_with("ASCEND_COMPILE_OPS"), 'echo "$CMAKE_ARGS"')
    assert printed == "-DASCEND_OP_NAME=stack -DASCEND_COMPILE_OPS=concat;stack"


@pytest.mark.parametrize(
    ("changed", "expected"),
    [(["mc2/gather/op_host/gather_def.cpp", "moe/route/op_host/route_def.cpp"], "[gather;] [route;]"), ([], "[] []")],
)
def test_the_split_of_ops_transformer(tree, changed, expected):
    tree.operator("mc2/gather")
    tree.operator("moe/route")
    _, listed = tree.changed(*changed)
    split = lines_with("TEST_MC2")
    settings = f"CURRENT_DIR=.; PR_CHANGED_FILES='{listed}'"
    assert run_bash(tree, settings, split, 'echo "[$TEST_MC2] [$TEST_EXCLUDE_MC2]"') == expected
