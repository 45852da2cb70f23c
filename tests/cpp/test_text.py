"""Comments, brackets and #include lines, in text just as it was saved."""

import pytest

from opscan.cpp.text.brackets import closing_bracket, is_balanced
from opscan.cpp.text.comments import blank_comments, comment_spans, mask
from opscan.cpp.text.includes import included_names, mentioned_names


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "comments"),
    [
        ("a // one\nb /* two\n*/ c", ["// one", "/* two\n*/"]),
        ('"// no" \'"\' // yes', ["// yes"]),
        ('"\\" /* no */" /***/', ["/***/"]),
        ("// goes \\\non\ncode", ["// goes \\\non"]),
        ('"goes \\\n// on" // yes', ["// yes"]),
        ('R"x(\n// no )" )x" // yes', ["// yes"]),
        ("1'000 / 2 /*/ 注释 */", ["/*/ 注释 */"]),
        ("a /* never closed\n*", ["/* never closed\n*"]),
    ],
)
def test_comments(text, comments, line_break):
    text = text.replace("\n", line_break)
    assert [text[start:end] for start, end in comment_spans(text)] == [
        comment.replace("\n", line_break) for comment in comments
    ]
    assert len(blank_comments(text)) == len(mask(text)) == len(text)
    assert blank_comments(text).count(line_break) == text.count(line_break)


def test_mask_leaves_only_code():
    assert mask('f("a)", \')\', R"(\n)"); /* ) */') == 'f("""", """, """"""); ' + " " * 7


@pytest.mark.parametrize(
    ("code", "closing"),
    [("(a, (b), {c;}) )", 13), ("(\")\", ')')", 9), ("(a", None), ("({)}", None)],
)
def test_closing_bracket(code, closing):
    assert closing_bracket(code, 0) == closing


@pytest.mark.parametrize(("code", "expected"), [("f() { g(); }", True), ("} {", False), ("(}", False), ('"("', True)])
def test_balance(code, expected):
    assert is_balanced(code) is expected


def test_included_names():
    content = (
        '#include "a.h"\r\n  #  include <b/c.h>\n#include <vector>\n// #include "no.h"\n/*\n#include "no.h"\n*/\n'
        '#include /* why */ "d\\e.h"\n#include \\\n"中文.h"\n#define HEADER "f.h"\n#define TEXT "no"\n'
    )
    assert included_names(content.encode()) == {"a.h", "b/c.h", "d/e.h", "中文.h", "f.h"}


@pytest.mark.parametrize("piece", ["#include <", '#define A "', "#include /*", "/*", 'R"(', '"\\', "\\ "])
def test_long_line_takes_no_quadratic_time(piece):
    # A quadratic search would need many minutes for this line.
    content = (piece * 100_000 + '\n#include "last.h"\n').encode()
    assert b"last.h" in mentioned_names(content)
    assert included_names(content) <= {"last.h"}
