"""Text from a repository stays text in every Markdown report."""

import re

import pytest
from markdown_it import MarkdownIt

from opscan.report.plain import as_markdown, markdown_text

LINKED = re.compile(r"@|[#!]\d|://|www\.|GH-\d|example\.com|0123abcd")
TEXTS = [
    "@org/team see #12, !3, GH-4 and org/repo#5",
    "http://example.invalid/x www.example.invalid example.com a@example.invalid",
    "commit 0123abcd",
    "`@a` ``@b`` `#1",
    r"a|@b\|c \`@d\\",
    "[x](http://example.invalid) <a href=x>@e</a> &commat;f *g* _h_ ~~i~~ $j$",
]


@pytest.mark.parametrize("text", TEXTS)
def test_it_shows_as_it_is_and_what_a_host_would_link_is_code(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    for source in (f"- {markdown_text(text)}", as_markdown(["head"], [[text]])):
        *_, shown = (token.children for token in parser.parse(source) if token.children)
        assert {token.type for token in shown} <= {"text", "code_inline"}
        assert "".join(token.content for token in shown) == text
        assert not any(LINKED.search(token.content) for token in shown if token.type == "text")


def test_ordinary_names_need_no_escape():
    text = "add_v2 in math/add_v2/op_host/add_v2_def.cpp:12 takes float8_e8m0 up to 2147483647"
    assert markdown_text(text) == text
