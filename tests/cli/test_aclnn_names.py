"""Operators by the names of their aclnn functions."""

import pytest

from tests.support.tree import add, definition


def declaring(*functions):
    return "".join(f"ACLNN_API aclnnStatus\n{name}GetWorkspaceSize(int x);\n" for name in functions)


def paths(tree, *names):
    return [operator["path"] for operator in tree.json("list", *names)["operators"]]


@pytest.mark.parametrize("name", ["aclnnRelu", "aclnnInplaceRelu", "aclnnInplaceReluGetWorkspaceSize"])
@pytest.mark.parametrize("directory", ["op_api", "op_host/op_api", "op_host"])
def test_a_header_declares_the_function(tree, directory, name):
    tree.operator("nn/relu_v2", add("ascend950"))
    tree.write(f"nn/relu_v2/{directory}/aclnn_relu.h", declaring("aclnnRelu", "aclnnInplaceRelu"))
    assert paths(tree, name) == ["nn/relu_v2"]


def test_a_comment_or_a_call_declares_nothing(tree):
    tree.operator("nn/a", add("ascend950"))
    tree.write("nn/a/op_api/aclnn_a.h", "// aclnnStatus aclnnOld(int);\ninline int f() { return aclnnOther(1); }")
    for name in ("aclnnOld", "aclnnOther"):
        assert "unknown operator" in tree.error("list", name)


def test_the_status_may_be_written_as_an_integer(demo):
    assert "has no AI Core definition" in demo.error("supports", "--soc", "A2", "aclnnSquare", status=1)


def test_a_pasted_error_message_gets_the_name_to_type(demo):
    message = "aclnnCumsum or aclnnCumsumGetWorkspaceSize not in libopapi.so, or libopapi.so not found."
    assert demo.error("list", message).endswith("with no other words: aclnnCumsum\n")


def test_a_function_names_all_operators_that_have_it(tree):
    tree.operator("nn/mm", add("ascend310p"))
    for name, soc in (("mm_v2", "ascend910b"), ("mm_v3", "ascend950")):
        tree.operator(f"nn/{name}", add(soc))
        tree.write(f"nn/{name}/op_api/aclnn_mm.h", declaring("aclnnMm"))
    assert paths(tree, "aclnnMm") == ["nn/mm", "nn/mm_v2", "nn/mm_v3"]
    assert tree.lines("supports", "--soc", "950", "aclnnMm") == ["aclnnMm"]
    assert [each["type"] for each in tree.json("show", "--soc", "950", "aclnnMm")["definitions"]] == ["MmV3"]


@pytest.mark.parametrize(
    ("cmake", "function"),
    [
        ("add_modules_sources(OPTYPE odd ACLNNTYPE aclnn)", "aclnnFooBar"),
        ("add_modules_sources(OPTYPE odd ACLNNTYPE aclnn_inner)", "aclnnInnerFooBar"),
        ("set(KIND aclnn_exclude)\nadd_modules_sources(OPTYPE odd ACLNNTYPE ${KIND})", None),
        ("target_sources(op_host_aclnnExc PRIVATE op_host/odd_def.cpp)", None),
    ],
)
def test_cmake_says_what_is_generated(tree, cmake, function):
    tree.operator("nn/odd", add("ascend950"), cmake=cmake, type="FooBar")
    if function:
        assert paths(tree, function) == ["nn/odd"]
    if function != "aclnnFooBar":
        assert "the build does not generate it for odd" in tree.error("list", "aclnnFooBar")


def test_a_page_of_docs_names_the_function(tree):
    tree.operator("nn/step", add("ascend950"))
    tree.write("nn/step/docs/aclnnStepV2&aclnnInplaceStepV2.md")
    assert paths(tree, "aclnnInplaceStepV2") == ["nn/step"]
    assert "Did you mean aclnnStepV2" in tree.error("list", "aclnnStepV3")


def test_in_a_flat_project_the_name_tells_whose_function_it_is(tree):
    for type_name in ("Dispatch", "DispatchLayout"):
        tree.write(f"ops/op_host/{type_name}.cpp", definition(add("ascend950"), type_name))
    tree.write("ops/op_host/op_api/aclnn_dispatch_layout.h", declaring("aclnnPlan"))
    assert paths(tree, "aclnnPlan") == ["ops/op_host/DispatchLayout.cpp"]
