"""`list --format html`, opened from a file in a real browser."""

import pytest

from tests.signatures.definitions import NORM, parameter
from tests.support.browser import PROGRAM, headless_chromium
from tests.support.tree import Tree, add

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="the tests of the HTML page need Chromium on the PATH")

MARKUP = "<img src=x onerror=alert(1)><!--"
INT8 = parameter("Input", "</script><b>x", "INT8") + parameter("Output", "y", "INT8")


@pytest.fixture(scope="module")
def browser():
    with headless_chromium() as started:
        yield started


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    top = Tree(tmp_path_factory.mktemp("roots"))
    top.operator("nn/norm/rms_norm", NORM)
    top.write("nn/norm/rms_norm/op_api/aclnn_fused.h", "aclnnStatus aclnnFusedGetWorkspaceSize(int a);")
    top.operator("nn/norm/rms_norm_grad", INT8 + add("ascend950"))
    top.write("nn/norm/rms_norm_grad/README.md", "| 产品 | 是否支持 |\n|-|-|\n| Atlas A2 | √ |\n")
    top.write("math/build.sh", "SUPPORT_COMPUTE_UNIT_SHORT=(ascend950)")
    top.write("math/CMakeLists.txt", "project(math)")
    top.operator("math/basic/abs", INT8 + add("ascend910b"))
    top.operator("math/basic/vague", "this->AICore().AddConfig(Chosen());")
    top.write(f"math/{MARKUP}/odd/op_host/odd_def.cpp", top.read("math/basic/abs/op_host/abs_def.cpp"))
    for number in range(230):
        top.operator(f"math/many/zeta{number}", INT8 + add("ascend310b"))
    page = top.output("list", "--root", "nn", "--root", "math", "--format", "html", status=3)
    assert str(top.root) not in page
    return top.write("support.html", page).as_uri()


@pytest.fixture
def page(browser, address):
    """No test may make the page log an error, or ask for another file."""
    opened = browser.new_page(locale="en-US")
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("console", lambda message: faults.append(message.text))
    opened.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    opened.goto(address)
    yield opened
    opened.close()
    assert faults == []


def names(page):
    return page.locator("#operators tbody button").all_text_contents()


def marks(page, name):
    heads = page.locator("#operators thead small").all_text_contents()
    row = page.locator("tbody tr", has=page.get_by_role("button", name=name, exact=True))
    return dict(zip(heads, row.locator("td").all_text_contents(), strict=True))


def test_each_state_has_its_mark_and_its_legend(page):
    assert "Atlas A2" in page.inner_text("#operators thead")
    assert marks(page, "rms_norm_grad") == {"ascend950": "(✓)", "ascend910b": "○", "ascend310b": "–", "ascend310p": "–"}
    assert marks(page, "abs")["ascend910b"] == "△"
    assert marks(page, "vague")["ascend910b"] == "?"
    legend = [text.split()[0] for text in page.locator("#legend dt").all_text_contents()]
    assert legend == ["✓", "(✓)", "△", "○", "?", "–"]
    assert "math/basic/vague/op_host/vague_def.cpp:5" in page.text_content("#problems")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("RmsNormGrad", ["rms_norm_grad"]),
        ("norm grad", ["rms_norm_grad"]),
        ("aclnnFused or aclnnFusedGetWorkspaceSize not in libopapi.so", ["rms_norm"]),
        ("nothing", []),
    ],
)
def test_search(page, query, expected):
    page.fill("[name=q]", query)
    assert names(page) == expected


def test_filter_keeps_what_it_cannot_rule_out_and_its_link_restores_it(page):
    page.select_option("[name=soc]", "ascend310p")
    page.select_option("[name=dtype]", "float16")
    assert names(page) == ["rms_norm", "vague"]
    page.select_option("[name=dtype]", "bfloat16")
    assert names(page) == ["vague"]
    page.fill("[name=q]", "rms_norm")
    assert marks(page, "rms_norm") == {"ascend310p": "–"}
    page.reload()
    assert (names(page), page.input_value("[name=dtype]")) == (["rms_norm"], "bfloat16")


def test_keyboard_opens_the_types_of_each_chip(page):
    page.fill("[name=q]", "aclnnFused")
    page.focus("#problems summary")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.reload()
    assert [cell.inner_text() for cell in page.locator("dialog tbody tr:first-child td").all()] == [
        "float16, bfloat16",
        "float16",
    ]
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "op=" not in url)
    assert page.is_hidden("dialog")


def test_names_from_a_repository_stay_text(page):
    page.get_by_role("button", name="odd").click()
    assert f"{MARKUP}/odd" in page.inner_text("dialog")
    assert "</script><b>x" in page.inner_text("dialog")
    assert page.locator("img, b").count() == 0


def test_chinese_labels_keep_the_filter(page):
    page.select_option("[name=root]", "nn")
    page.click("#language")
    assert (page.inner_text("h1"), page.get_attribute("html", "lang")) == ("算子支持情况", "zh-CN")
    assert names(page) == ["rms_norm", "rms_norm_grad"]
    assert page.evaluate("Object.keys(LABELS.zh)") == page.evaluate("Object.keys(LABELS.en)")


def test_on_a_phone_the_heads_stay_in_view_down_to_the_last_row(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.reload()
    for count in (200, 235):
        page.evaluate("document.querySelector('main').scrollTo(999, 99999)")
        page.locator("#operators tbody tr").nth(count - 1).wait_for()
    corner = page.locator("#operators thead th").first.bounding_box()
    table = page.locator("main").bounding_box()
    assert (corner["x"], corner["y"]) == pytest.approx((table["x"], table["y"]), abs=2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.is_hidden("#more")
