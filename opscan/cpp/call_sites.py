"""Finds the calls of named functions and macros in a file, as they are written.

No macro is expanded and no header is read.
"""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.parse import syntax
from opscan.cpp.preprocess.conditions import Condition, Undecided
from opscan.cpp.preprocess.macros import Macro as Macro
from opscan.cpp.preprocess.preprocessor import Allowance, Preprocessor
from opscan.cpp.text.brackets import OpenBrackets
from opscan.cpp.text.lexer import BrokenSource, Source, lex
from opscan.cpp.text.literals import LITERAL

_TOKEN = re.compile(rf"{LITERAL}|\w+|::|->|\S")
_CONDITIONAL_DIRECTIVE = re.compile(r"(el)?if(n?def)?|else|endif")
_BEFORE_EXPRESSIONS = frozenset(
    {"return", "else", "do", "case", "throw", "and", "or", "not", "co_return", "co_await"}
)
_MAY_END_A_TYPE = re.compile(r"\w+|[*&>)]")
_LONGEST_TEMPLATE_ARGUMENTS = 64  # tokens
_PARAMETER = re.compile(
    r"""
      (?: void | int | char | bool | long | unsigned | const ) \b
    | [\w:]+ (?: <.*> )?           # a type, and then
      (?: [ ]\w | [*&]+ \w* $ )    # a name, or the sign of a pointer or reference
    """,
    re.VERBOSE,
)


class CallSite(NamedTuple):
    name: str  # as it was asked for
    line: int
    arguments: tuple[str, ...]  # with a space only between two words
    condition: Condition

    def excludes(self, other: "CallSite") -> bool:
        """Whether no build has both calls, as with the two branches of one `#if`."""
        return _exclude(self.condition, other.condition)


def last_word(name: str) -> str:
    return name.rpartition(":")[2].lstrip(".")


def find_calls(
    text: str, names: Collection[str], macros: Mapping[str, Macro | None]
) -> list[CallSite]:
    """Return the calls of these names, in order.

    A name is `open` (which also finds `::open` and `std::open`),
    `ns::open`, or `.open` for a method.
    """
    code = _LiveCode(lex(text), macros)
    tokens = code.tokens
    wanted = set(map(last_word, names))
    calls = []
    for index, token in enumerate(tokens):
        if token not in wanted:
            continue
        opening = _opening_bracket(tokens, index)
        if opening is None:
            continue
        spelling, first = _spelling(tokens, index)
        matching = [name for name in sorted(names) if _is_spelling_of(name, spelling)]
        if not matching:
            continue
        line = code.line_of(index)
        arguments = _arguments(code.tokens_after(opening))
        if arguments is None:
            raise BrokenSource(line, f"this call of {token} is never closed")
        # A macro counts however it parses. The name of a function may also be its declaration.
        may_be_declared = (
            not token.isupper() and not spelling.startswith(".") and _may_follow_type(tokens, first)
        )
        if may_be_declared and _is_declared(code.node_of(index), arguments):
            continue
        calls += [CallSite(name, line, arguments, code.condition_of(index)) for name in matching]
    return calls


class _LiveCode:
    """The tokens of a file outside its dead `#if` branches, with their lines and conditions."""

    def __init__(self, source: Source, macros: Mapping[str, Macro | None]) -> None:
        self._stretch_starts: list[int] = []
        self._stretch_conditions: list[Condition] = []
        texts = {part.line: part.text for part in source.parts if part.directive is None}
        pieces = []
        line, offset = 1, 0
        for first_line, condition in _live_stretches(source, macros):
            text = texts[first_line]
            pieces.append("\n" * (first_line - line) + text)
            self._stretch_starts.append(offset)
            self._stretch_conditions.append(condition)
            offset += len(pieces[-1])
            line = first_line + text.count("\n")
        self._code = "".join(pieces)

        self._matches = list(_TOKEN.finditer(self._code))
        self.tokens = [match[0] for match in self._matches]
        # The tokens of nested calls are read once for each level.
        self._budget = limits.Budget(
            "the arguments of nested calls", len(self.tokens) + limits.MACRO_TOKENS, "tokens"
        )

    def line_of(self, index: int) -> int:
        return bisect(self._line_breaks, self._matches[index].start()) + 1

    def condition_of(self, index: int) -> Condition:
        stretch = bisect(self._stretch_starts, self._matches[index].start()) - 1
        return self._stretch_conditions[stretch]

    def node_of(self, index: int) -> Node | None:
        offset = self._matches[index].start()
        return self._syntax_tree.descendant_for_byte_range(offset, offset + 1)

    def tokens_after(self, opening: int) -> Iterator[str]:
        """Yield the tokens that one build sees.

        The branches of an `#if` may each close the same call.
        """
        taken = self.condition_of(opening)
        previous = None
        is_left_out = False
        for index in range(opening + 1, len(self.tokens)):
            self._budget.spend()
            condition = self.condition_of(index)
            if condition is not previous:
                previous = condition
                is_left_out = _exclude(condition, taken)
                if not is_left_out:
                    taken = tuple({*taken, *condition})
            if not is_left_out:
                yield self.tokens[index]

    @cached_property
    def _line_breaks(self) -> list[int]:
        return [line_break.start() for line_break in re.finditer("\n", self._code)]

    @cached_property
    def _syntax_tree(self) -> Node:
        # One byte for each character keeps the offsets the same.
        return syntax.parse(self._code.encode("ascii", "replace"))


def _live_stretches(
    source: Source, macros: Mapping[str, Macro | None]
) -> list[tuple[int, Condition]]:
    """Return the first line and the condition of each stretch of code that some build compiles."""
    skeleton = []
    for part in source.parts:
        if part.directive is None:
            skeleton.append(part._replace(text="\n"))
        elif _CONDITIONAL_DIRECTIVE.fullmatch(part.directive):
            skeleton.append(part)
    preprocessor = Preprocessor(None, macros, {}, Allowance())
    try:
        unit = preprocessor.run("", Source(tuple(skeleton), {}))
    except Undecided as undecided:
        message = f"cannot tell which branch is taken; give {undecided.atom.text} with -D"
        raise BrokenSource(preprocessor.line, message) from None
    return [(span.line, span.condition) for span in unit.spans]


def _exclude(one: Condition, other: Condition) -> bool:
    return any(term.negated() in other for term in one)


def _opening_bracket(tokens: list[str], name: int) -> int | None:
    """Return the index of the `(` that follows the name in `f(`, `f<T>(` or `(f)(`."""
    opening = _after_template_arguments(tokens, name + 1)
    if tokens[name - 1 : name] == ["("] and tokens[name + 1 : name + 3] == [")", "("]:
        opening += 1
    if tokens[opening : opening + 1] != ["("]:
        return None
    return opening


def _after_template_arguments(tokens: list[str], start: int) -> int:
    """Return the index after the `<...>` that begins at `start`. Without one, return `start`."""
    if tokens[start : start + 1] != ["<"]:
        return start
    brackets = OpenBrackets("<")
    for index, token in enumerate(tokens[start : start + _LONGEST_TEMPLATE_ARGUMENTS], start):
        if token in (";", "{", "|", "?"):  # so the `<` is a comparison
            break
        brackets.see(token)
        if not brackets.depth:
            return index + 1
    return start


def _spelling(tokens: list[str], name: int) -> tuple[str, int]:
    """Return a name with its qualifiers, and the index where it starts.

    The name of a member begins with a dot.
    """
    first = name
    while first and tokens[first - 1] == "::":
        scope = tokens[first - 2] if first > 1 else ""
        if not scope.isidentifier() or scope in _BEFORE_EXPRESSIONS:  # `::open`
            return "".join(tokens[first : name + 1]), first - 1
        first -= 2
    if first and tokens[first - 1] in (".", "->", "template"):  # as in `x.template get<T>()`
        return "." + tokens[name], first
    return "".join(tokens[first : name + 1]), first


def _is_spelling_of(name: str, spelling: str) -> bool:
    if spelling in (name, f"std::{name}"):
        return True
    return "::" in name and spelling.endswith(f"::{name}")


def _arguments(tokens: Iterable[str]) -> tuple[str, ...] | None:
    """Split arguments as the preprocessor does, except that braces also keep their commas.

    Return None if no `)` ends them.
    """
    arguments: list[list[str]] = [[]]
    round_brackets, braces = OpenBrackets("("), OpenBrackets("{")
    previous = "("
    for token in tokens:
        if token == ")" and not round_brackets.depth:
            if arguments == [[]]:
                return ()
            return tuple(map("".join, arguments))
        round_brackets.see(token)
        braces.see(token)
        current = arguments[-1]
        if token == "," and not (round_brackets.depth or braces.depth):
            arguments.append([])
        elif token[0] == previous[0] == '"' and len(previous) > 1:  # Adjacent strings are one.
            current[-1] = current[-1][:-1] + token[1:]
        elif _is_word(previous) and _is_word(token):
            current.append(f" {token}")
        else:
            current.append(token)
        previous = token
    return None


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def _may_follow_type(tokens: list[str], index: int) -> bool:
    if index == 0:
        return False
    before = tokens[index - 1]
    return before not in _BEFORE_EXPRESSIONS and bool(_MAY_END_A_TYPE.fullmatch(before))


def _is_declared(name: Node | None, arguments: tuple[str, ...]) -> bool:
    """Whether the name is that of a prototype or a definition."""
    kinds = _enclosing_kinds(name)
    innermost = next(kinds, None)
    if innermost == "call_expression":
        return False
    may_be_in_body = any(kind in ("compound_statement", "ERROR") for kind in kinds)
    if innermost == "function_declarator" and not may_be_in_body:
        return True
    # In a body, `MACRO close(h);` and `ok && close(h);` parse as declarations too.
    # A real declaration has parameters, not arguments.
    return bool(arguments and _PARAMETER.match(arguments[0]))


def _enclosing_kinds(name: Node | None) -> Iterator[str]:
    """Yield them from the inside out, and only on demand.

    Each step up costs a walk down from the root.
    """
    node = name.parent if name else None
    while node:
        if node.type not in ("qualified_identifier", "template_function", "template_method"):
            yield node.type
        node = node.parent
