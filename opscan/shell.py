"""From the text of a shell script to plain data. Nothing is run, and nothing is expanded."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from opscan import limits

_READ_BYTES = 256
_OPERATIONS_PER_REPORT = 100  # as tree-sitter has it
_CONDITION_BYTES = 500
_ESCAPE = re.compile(r"""\\([\s"';\\])""")
_COMMANDS = ("command", "declaration_command", "unset_command")
_BLOCKS = {
    "if_statement": "if",
    "case_statement": "case",
    "list": "list",
    "function_definition": "function",
    "do_group": "loop",
    "subshell": "subshell",
    "command_substitution": "subshell",
    "pipeline": "subshell",
}


class Word(NamedTuple):
    """A word without its quotes. It keeps its `$` and its line breaks, even escaped ones."""

    text: str
    line: int


class Branch(NamedTuple):
    """Code that need not run. Two arms of one block never both run."""

    kind: str  # if, case, list (after `&&` or `||`), function, loop or subshell
    block: tuple[int, int]  # where the whole block starts and ends
    arm: int
    condition: str  # the test, the labels or the function's name, as written; empty for `else`


class Assignment(NamedTuple):
    name: str
    line: int
    appends: bool  # by `+=`, or by setting one element
    words: tuple[Word, ...]  # the elements of an array, or the one word of a string
    branches: tuple[Branch, ...]  # the outermost first
    is_broken: bool  # it has a syntax error, so its words may be wrong
    is_array: bool


class Command(NamedTuple):
    words: tuple[Word, ...]  # the first is the program
    line: int
    branches: tuple[Branch, ...]


class Comment(NamedTuple):
    text: str  # after the `#`
    line: int


class Script(NamedTuple):
    """Each list is in the order of the text."""

    assignments: list[Assignment]
    commands: list[Command]
    comments: list[Comment]
    inputs: list[Word]  # what a `for` runs through, and the files after `<`
    # The lines of syntax errors. The grammar refuses some valid scripts, and reads on after them.
    errors: list[int]

    @property
    def statements(self) -> list[Assignment | Command]:
        return [*self.assignments, *self.commands]

    @property
    def words(self) -> list[Word]:
        return [word for statement in self.statements for word in statement.words]


def parse(text: str) -> Script:
    """A script that passes a limit is empty, and has an error in its first line."""
    source = text.removeprefix("\ufeff").replace("\r\n", "\n").encode("utf-8", "replace")
    try:
        return _read(_syntax_tree(source + b"\n"))
    except limits.LimitExceeded:
        return Script([], [], [], [], [1])


def _syntax_tree(source: bytes) -> Node:
    if len(source) > limits.FILE_BYTES:
        raise limits.LimitExceeded("size", limits.FILE_BYTES, "bytes")
    # A long pipeline that never ends takes the parser minutes, after its last read.
    if source.count(b"|") > limits.SHELL_PIPES:
        raise limits.LimitExceeded("pipes", limits.SHELL_PIPES)
    # Recovery from errors can take quadratic time, and only the reader can stop the parser.
    steps_left = limits.SHELL_STEPS

    def count(_offset: int, _has_error: bool) -> bool:
        nonlocal steps_left
        steps_left -= _OPERATIONS_PER_REPORT
        return False

    def read(offset: int, _point: object) -> bytes:
        nonlocal steps_left
        steps_left -= 1
        return source[offset : offset + _READ_BYTES] if steps_left > 0 else b""

    parser = Parser(Language(tree_sitter_bash.language()))
    tree = parser.parse(read, progress_callback=count)
    if steps_left <= 0:
        raise limits.LimitExceeded("parsing", limits.SHELL_STEPS, "steps")
    # A tree that was read in pieces is slow to give the text of its nodes. This reuses all of it.
    return parser.parse(source, tree).root_node


def _read(root: Node) -> Script:
    script = Script([], [], [], [], [])
    waiting: list[tuple[Node, tuple[Branch, ...]]] = [(root, ())]
    while waiting:
        node, branches = waiting.pop()
        if len(branches) > limits.NESTING:
            raise limits.TooDeep
        if node.is_error or node.is_missing:
            script.errors.append(_line(node))
        elif node.type == "comment":
            script.comments.append(Comment(_text(node)[1:], _line(node)))
        elif node.type == "variable_assignment":
            script.assignments.append(_assignment(node, branches))
        elif node.type in _COMMANDS and (words := _command_words(node)):
            script.commands.append(Command(words, words[0].line, branches))
        elif node.type == "for_statement":
            script.inputs.extend(_words(node.children_by_field_name("value")))
        elif node.type == "file_redirect" and any(child.type == "<" for child in node.children):
            script.inputs.extend(_words(node.children_by_field_name("destination")))
        waiting += reversed(list(_children(node, branches)))
    return script


def _children(node: Node, outer: tuple[Branch, ...]) -> Iterator[tuple[Node, tuple[Branch, ...]]]:
    """Each child, with the branches that it stands in."""
    kind = _BLOCKS.get(node.type)
    branches = outer
    for arm, child in enumerate(node.children):
        if kind and (condition := _condition_of_arm(node, child, arm)) is not None:
            branches = (*outer, Branch(kind, node.byte_range, arm, condition))
        yield child, branches


def _condition_of_arm(block: Node, child: Node, index: int) -> str | None:
    """None unless an arm of the block begins with this child."""
    if child.type == "then":
        return _joined(block.children[1:index], " ")
    if child.type == "elif_clause":
        return _joined(child.named_children[:1], " ")
    if child.type == "else_clause":
        return ""
    if child.type == "case_item":
        return _joined(child.children_by_field_name("value"), "|")
    if child.type in ("&&", "||"):
        left = block.children[0]
        if left.end_byte - left.start_byte > _CONDITION_BYTES:
            return ""  # a long chain nests to the left, and each link would quote all before it
        return _text(left) if child.type == "&&" else f"! {_text(left)}"
    if index == 0 and _BLOCKS[block.type] in ("function", "loop", "subshell"):
        return _joined(block.children_by_field_name("name"), "")
    return None


def _assignment(node: Node, branches: tuple[Branch, ...]) -> Assignment:
    name, subscript, _ = _text(node.children[0]).partition("[")
    appends = bool(subscript) or any(child.type == "+=" for child in node.children)
    values = node.children_by_field_name("value")
    is_array = bool(values) and values[0].type == "array"
    if is_array:
        values = values[0].named_children
    return Assignment(
        name, _line(node), appends, _words(values), branches, node.has_error, is_array
    )


def _command_words(node: Node) -> tuple[Word, ...]:
    if node.type != "command":
        return _words(node.children)
    return _words(node.children_by_field_name("name") + node.children_by_field_name("argument"))


def _words(nodes: Iterable[Node]) -> tuple[Word, ...]:
    return tuple(Word(_unquoted(node), _line(node)) for node in nodes if node.type != "comment")


def _unquoted(node: Node) -> str:
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_unquoted, node.children))
    if node.type == "raw_string":
        return _text(node)[1:-1]
    return _ESCAPE.sub(r"\1", _text(node)[1:-1] if node.type == "string" else _text(node))


def _joined(nodes: Iterable[Node], separator: str) -> str:
    return separator.join(_text(node) for node in nodes if node.is_named and not node.is_extra)


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _line(node: Node) -> int:
    return node.start_point[0] + 1
