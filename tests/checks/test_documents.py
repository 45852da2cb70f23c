"""The rules on READMEs, aclnn pages and prototypes, which repeat facts of the definition."""

import pytest

from tests.signatures.definitions import parameter
from tests.support.tree import add

OP = "math/abs"
README, PAGE, PROTO = f"{OP}/README.md", f"{OP}/docs/aclnnAbs.md", f"{OP}/op_graph/abs_proto.h"
A5, A2 = "Ascend 950PR/Ascend 950DT", "Atlas A2 训练系列产品/Atlas A2 推理系列产品"
HEAD = "| 产品 | 是否支持 |\n|---|:-:|\n"
BOTH = f"{HEAD}| {A5} | √ |\n| {A2} | √ |\n"


def found(tree, *arguments):
    findings = tree.json("check", *arguments)["findings"]
    return [(each["rule"], each["line"], each["fix"]) for each in findings]


# The README before and after the fix.
MARKED = {
    "a mark": (f"{HEAD}| <term>{A5}</term> |  ×  |\n|{A2}|√|\n", f"{HEAD}| <term>{A5}</term> |  √  |\n|{A2}|√|\n"),
    "a mark of another style": (f"{HEAD}|{A5}|**❌**|\n|{A2}|✅|", f"{HEAD}|{A5}|**✅**|\n|{A2}|✅|"),
    "no head": (f"| <term>{A5}</term> | × |\n|{A2}|√|", f"| <term>{A5}</term> | √ |\n|{A2}|√|"),
    "no head and no row": (f"| {A5} | √ |\n", f"| {A5} | √ |\n| {A2} | √ |\n"),
    "after an empty line": (f"{HEAD}|{A5}|√|\n\n|{A2}|×|\n", f"{HEAD}|{A5}|√|\n\n|{A2}|√|\n"),
    "indented": (f"    |{A5}|×|\n    |{A2}|√|\n", f"    |{A5}|√|\n    |{A2}|√|\n"),
    "inside HTML": (f"<div>\n{BOTH}</div>\n".replace("√", "×"), f"<div>\n{BOTH}</div>\n"),
    "a list": (f"- {A5}：不支持\n- {A2}：支持\n", f"- {A5}：支持\n- {A2}：支持\n"),
    "a first row": (
        f"{HEAD}| <term>{A2}</term> | √ |\n",
        f"{HEAD}| <term>{A5}</term> | √ |\n| <term>{A2}</term> | √ |\n",
    ),
    "a last row, with no final line end": (f"{HEAD}|{A5}|√|", f"{HEAD}|{A5}|√|\n|{A2}|√|"),
    "a row of a list": (f"* <term>{A5}</term>：支持\n", f"* <term>{A5}</term>：支持\n* <term>{A2}</term>：支持\n"),
    "a row in HTML": (
        f"<table>\n<tr>\n <td>{A5}</td>\n\n <td>√</td>\n</tr>\n</table>\n",
        f"<table>\n<tr>\n <td>{A5}</td>\n\n <td>√</td>\n</tr>\n<tr>\n <td>{A2}</td>\n\n <td>√</td>\n</tr>\n</table>\n",
    ),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("case", MARKED)
def test_a_product_is_marked_in_the_style_of_the_file(tree, case, line_end):
    before, after = (f"\ufeff# 取绝对值\n\n{text}".replace("\n", line_end) for text in MARKED[case])
    tree.operator(OP, add("ascend950", "ascend910b"))
    tree.write(README, before)
    tree.output("check", "--fix")
    assert tree.read(README) == before
    assert tree.output("check", "--fix", "--unsafe-fixes") == ""
    assert tree.read(README) == after


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{HEAD}|{A2}|√|\n", [("readme-lacks-product", 3, "unsafe")]),
        (f"|产品|支持|备注|\n|-|-|-|\n|{A2}|√|only here|\n", [("readme-lacks-product", 3, None)]),
        (f'<!-- npu="910b" -->\n- {A2}：支持\n<!-- end -->\n', [("readme-lacks-product", 2, None)]),
        (f"{HEAD}|{A2}|√|\n|Atlas 950 系列|√|\n", []),
        (f"{HEAD}|{A2}|√|\n|{A5}|部分支持|\n", []),
        (f"{HEAD}|{A2}/{A5}|√|\n", []),
        ("No table here.\n", []),
        (f"```\n{HEAD}|{A5}|×|\n```\n", []),
        (f"- x\n  - {A5}：不支持\n", []),
        (f"|产品|是否支持|\n|---|\n|{A5}|×|\n|{A2}|√|\n", [("readme-denies-support", 3, "unsafe")]),
        (f"<!--\n|{A5}|×|\n-->\n", []),
        (f"|产品|支持|\n|{A2}|√|\n", [("readme-lacks-product", 2, "unsafe")]),
        (f"|{A2}|√|\n|{A5}|部分支持|\n", []),
        (f"<table>\n<tr><td>{A5}</td><td>×</td></tr>\n", [("readme-denies-support", 1, None)]),
    ],
)
def test_a_readme_is_never_guessed_at(tree, text, expected):
    tree.operator(OP, add("ascend950", "ascend910b", "mc62"))
    tree.write(README, text)
    assert found(tree) == expected


def test_every_aclnn_page_must_deny_the_new_chip(tree):
    tree.operator(OP, add("ascend950", "ascend910b"))
    tree.write(README, BOTH)
    denial = f'<!-- npu="950" id1 -->\n- <term>{A5}</term>：不支持\n<!-- end id1 -->\n- {A2}：不支持\n'
    tree.write(PAGE, denial)
    assert found(tree) == [("aclnn-page-denies-support", 2, "unsafe")]
    tree.write(f"{OP}/docs/aclnnAbsV2.md", denial)
    assert found(tree) == [("aclnn-page-denies-support", 2, None)]
    tree.write(f"{OP}/docs/aclnnAbsV2.md", BOTH)
    assert found(tree) == []


@pytest.mark.parametrize(
    "page",
    [
        f"{HEAD}| <term>{A5}</term> | **×** |\n",
        f"{HEAD}| **{A5.replace(' ', '** **', 1)}** | ❌ |\n",
        f"{HEAD}| {A5.replace(' ', '&#160;')} | &times; |\n| {A2} | √ |\n",
        f"<TABLE>\n<tr>\n<td>{A5}</td>\n<td>\n不支持\n</td>\n</tr>\n<tr><td>{A2}</td><td>√</td></tr></TABLE>\n",
        f"{HEAD}| {A2}/{A5.replace(' ', '&nbsp;')} | × |\n",
        f"<table>\n<tr>\n<td>{A5}</td>\n<td>×</td>\n</tr>\n</table>\n",
    ],
)
def test_an_aclnn_page_may_deny_in_any_form_that_a_readme_may(tree, page):
    tree.operator(OP, add("ascend950"))
    tree.write(README, BOTH)
    tree.write(PAGE, page)
    assert [finding[:2] for finding in found(tree)] == [("aclnn-page-denies-support", 3)]


def html(*rows):
    head = "<tr><th>参数名</th><th>描述</th><th>数据类型</th></tr>"
    return "<table>\n" + "\n".join([head, *(f"<tr>{row}</tr>" for row in rows)]) + "\n</table>\n"


@pytest.mark.parametrize(
    ("table", "tiling", "line"),
    [
        (html("<td>gradOut</td><td></td><td>FLOAT16、<br>FLOAT<sup>1</sup></td>"), "ge::DT_BF16", 8),
        (html('<td>a</td><td></td><td rowspan="2">FLOAT16</td>', "<td>grad_out</td><td></td>"), "DT_BF16", 8),
        (html("<TD class='a'>grad_out</TD><td><!-- <td>BF16 --></td><td>FLOAT16"), "DT_BF16", 8),
        (html('<td title="a > b"colspan="02">grad_out</td><td style="a>FLOAT16</td>'), "DT_BF16", 8),
        ("|参数名|数据**类型**|\n|-|-|\n|grad_out|FLOAT|\n", "DT_BF16", 8),
        (html("<td colspan=2>grad_out</td><td><p>FLOAT16</p><p>FLOAT</p></td>"), "DT_BF16", 8),
        (html("<td>grad&#95;out</td><td>0 < n, n<8</td><td>FLOAT16&nbsp;FLOAT</td>"), "DT_BF16", 8),
        ("数据类型 is below.\n\n|a|b|\n|-|-|\n\n|参数名|数据类型|\n|-|-|\n|grad_out|FLOAT|\n", "DT_BF16", 13),
        ("|参数名|数据类型|\n|-|-|\n|`grad_out`|DT_FLOAT16, DT_FLOAT|\n", "ge::DT_BF16", 8),
        (html("<td>grad_out</td><td></td><td>FLOAT16</td>"), "// ge::DT_BF16", None),
        (html("<td>grad_out</td><td></td><td>FLOAT16</td>"), "OP_CHECK_IF(t == ge::DT_BF16, Log(), return 1)", None),
        (html("<td>grad_out</td><td></td><td>FLOAT16、BFLOAT16</td>"), "ge::DT_BF16", None),
        (html("<td>grad_out</td><td>也支持BF16</td><td>FLOAT16</td>"), "ge::DT_BF16", None),
        (html("<td>grad_out</td><td></td><td>FLOAT16</td>") + "\n- 还支持BFLOAT16。\n", "ge::DT_BF16", None),
        (html("<td>grad_out</td><td></td><td>与x一致</td>"), "ge::DT_BF16", None),
        (html("<td>self</td><td></td><td>FLOAT16</td>"), "ge::DT_BF16", None),
        (html("<td>grad_out</td><td>INT8</td><td>FLOAT16</td><td>ND</td>"), "ge::DT_BF16", None),
    ],
)
def test_readme_omits_type(tree, table, tiling, line):
    body = parameter("Input", "grad_out", "FLOAT16 BF16") + add("ascend950")
    tree.operator(OP, body, cmake="add_all_modules_sources(OPTYPE abs)\n")
    tree.write(f"{OP}/op_host/abs_tiling.cpp", f"auto type = \n{tiling};\n")
    tree.write(README, f"{BOTH}\n{table}")
    assert found(tree) == ([("readme-omits-type", line, None)] if line else [])


@pytest.mark.parametrize(
    ("check", "is_found"),
    [
        ("OP_CHECK_IF(xDataType != ge::DT_FLOAT16, Log(), return 1);", False),
        ("if ((xDesc->GetDataType() != DT_FLOAT16) && (xDesc->GetDataType() != DT_FLOAT)) { OP_LOGE(); }", False),
        ("set<T> KINDS = {ge::DT_FLOAT16}; OP_CHECK_IF(KINDS.count(yDtype) == 0 || bad, Log(), return 1);", False),
        ("OP_CHECK_IF(xDtype != ge::DT_FLOAT16 && xDtype != ge::DT_BF16, Log(), return 1);", True),
        ("OP_CHECK_IF(isFast && xDtype != ge::DT_FLOAT16, Log(), return 1);", True),
        ("OP_CHECK_IF(maskDtype != ge::DT_BOOL, Log(), return 1);", True),
        ("if (xDtype != ge::DT_FLOAT16) { size = 4; }", True),
    ],
)
def test_a_combination_that_tiling_refuses_is_not_missed_in_the_readme(tree, check, is_found):
    body = parameter("Input", "x", "FLOAT16 BF16") + parameter("Output", "y_out", "FLOAT16 BF16")
    tree.operator(OP, body + add("ascend950"), cmake="add_all_modules_sources(OPTYPE abs)\n")
    tree.write(f"{OP}/op_host/abs_tiling.cpp", f"auto type = ge::DT_BF16;\n{check}\n")
    tree.write(README, f"{BOTH}\n|参数名|数据类型|\n|-|-|\n|x|FLOAT16|\n|yOut|FLOAT16|\n")
    assert bool(found(tree)) == is_found


ATTRIBUTES = 'this->Attr("axis").Int();\nthis->Attr("eps").AttrType(OPTIONAL).Float(1e-5f);\n'


@pytest.mark.parametrize(
    ("calls", "more", "message"),
    [
        (".ATTR(eps, Float, 1e-5).REQUIRED_ATTR(axis, Int)", "", "attribute 1 is eps here, and axis"),
        (".REQUIRED_ATTR(axis, Int).ATTR(eps, Float, 0.1f)", "", "default of eps is 0.1 here, and 1e-05"),
        (".REQUIRED_ATTR(axis, Int) /* .ATTR(x, Int, 0) */ .ATTR(eps, Float, 0.00001f)", "", None),
        (".REQUIRED_ATTR(axis, Int)", "", None),
        (".REQUIRED_ATTR(axis, Int).ATTR(eps, Float, EPS).ATTR(n, Int, 1)", "", None),
        (
            ".ATTR(axis, Int, 1).ATTR(eps, Float, 1e-5).ATTR(n, Int, 1)",
            'this->Attr("n").AttrType(OPTIONAL).Int();',
            None,
        ),
        (".ATTR(other, Int, 1)", 'this->Attr("axis").Int();', None),
        ("\n#if OLD\n.ATTR(other, Int, 1)\n#endif\n", "", None),
    ],
)
def test_proto_attributes(tree, calls, more, message):
    tree.operator(OP, ATTRIBUTES + more + add("ascend950"))
    tree.write(PROTO, f"REG_OP(Abs)\n.INPUT(x, TensorType({{DT_FLOAT}})){calls}\n.OP_END_FACTORY_REG(Abs)\n")
    findings = tree.json("check")["findings"]
    assert [(each["rule"], each["line"]) for each in findings] == [("proto-attributes", 2)] * bool(message)
    assert all(message in each["message"] for each in findings)


@pytest.mark.parametrize(("formats", "is_wrong"), [("{ND}", True), ("{ND, ND}", False), ("Unseen()", False)])
def test_unknown_shape_formats_are_not_expanded(tree, formats, is_wrong):
    more = f".UnknownShapeFormat({formats.replace('ND', 'ge::FORMAT_ND')})"
    tree.operator(OP, parameter("Input", "x", "FLOAT16 FLOAT", more) + add("ascend950"))
    assert found(tree) == [("misaligned-types", 5, None)] * is_wrong
