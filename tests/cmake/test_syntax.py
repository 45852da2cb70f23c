"""The lexer and the parser."""

import pytest

from opscan.cmake import CMakeSyntaxError, comments, parse, without_comments


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ('f(a "b c" [=[d]]e]=])', ["a", "b c", "d]]e"]),
        ("F (a # b)\n c #[[ d ) ]] e)", ["a", "c", "e"]),
        ('f(-DNAME="a b" $(MAKE)/x a\\ b)', ['-DNAME="a b"', "$(MAKE)/x", "a\\ b"]),
        ("f(NOT (a))", ["NOT", "(", "a", ")"]),
        ('f("a # \\" b" [[\n#]])', ['a # \\" b', "#"]),
        ("f(甲\u3000乙)", ["甲\u3000乙"]),
    ],
)
def test_arguments(text, arguments):
    (command,) = parse(text)
    assert command.name == "f"
    assert [argument.text for argument in command.arguments] == arguments
    assert all(text.startswith(argument.text, argument.start) for argument in command.arguments)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("f()\ng(a\nb", 2, "this g( is never closed"),
        ('f(\n"a)\n', 2, "this quote or bracket is never closed"),
        ("f(\n[=[a]])", 2, "this quote or bracket is never closed"),
        ("f()\n#[[ a\nf()", 2, "this comment is never closed"),
        ("f(a \\\n b)", 1, "this backslash escapes nothing"),
        ("f()\nword\n()", 2, "expected a command, but found 'word'"),
    ],
)
def test_errors_name_their_line(text, line, message):
    with pytest.raises(CMakeSyntaxError) as raised:
        parse(text)
    assert raised.value.line == line
    assert message in str(raised.value)


def test_comments_have_their_places():
    text = '# one\nf("# no" [[# no]] a\\#no #[[two\n]] b) # three\n#[[ four\n# five'
    found = comments(text)
    assert [(comment.line, comment.text) for comment in found] == [
        (1, "# one"),
        (2, "#[[two\n]]"),
        (3, "# three"),
        (4, "#[[ four\n# five"),
    ]
    assert all(text[comment.start : comment.end] == comment.text for comment in found)


def test_blanking_comments_keeps_lines_and_offsets():
    assert without_comments('f(a #[[x\ny]] "#") # z') == 'f(a     \n    "#")    '


@pytest.mark.parametrize("piece", ["#[[ a\n", "[[ a\n", '\\"', "[=", "#[=", " ", 'a"b ', "$(", "]="])
def test_long_runs_of_unclosed_things_end(piece):
    """A search that starts anew at each piece would take hours here."""
    text = "f(" + piece * 300_000
    assert len(without_comments(text)) == len(text)
    with pytest.raises(CMakeSyntaxError):
        parse(text)
