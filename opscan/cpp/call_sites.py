"""Finds the calls of named functions and macros in a file, as written: no macro is expanded and no header is read."""

import re
from bisect import bisect
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from opscan.cpp import syntax
from opscan.cpp.conditions import Condition, Undecided
from opscan.cpp.lexer import LITERAL, BrokenSource, Source, lex
from opscan.cpp.macros import Macro
from opscan.cpp.preprocess import Allowance, Preprocessor

_TOKEN = re.compile(rf"{LITERAL}|\w+|::|->|\S")
_CONDITIONAL = re.compile(r"(el)?if(n?def)?|else|endif")
_BEFORE_EXPRESSIONS = frozenset({"return", "else", "do", "case", "throw", "and", "or", "not", "co_return", "co_await"})
_MAY_END_A_TYPE = re.compile(r"\w+|[*&>)]")
_PARAMETER = re.compile(r"(void|int|char|bool|long|unsigned|const)\b|[\w:]+(?:<.*>)?(?: \w|[*&]+\w*$)")


class CallSite(NamedTuple):
    name: str  # as it was asked for
    line: int
    arguments: tuple[str, ...]  # with no space but between words
    condition: Condition

    def excludes(self, other: "CallSite") -> bool:
        """Whether no build has both, as with the two branches of one `#if`."""
        return any(term.negated() in other.condition for term in self.condition)


def last_word(name: str) -> str:
    return name.rpartition(":")[2].lstrip(".")


def find_calls(text: str, names: Collection[str], macros: Mapping[str, Macro | None]) -> list[CallSite]:
    """A name is `open` (also called as `::open` or `std::open`), `ns::open`, or `.open` for a method."""
    code, starts, conditions = _live_code(lex(text), macros)
    matches = list(_TOKEN.finditer(code))
    tokens = [each[0] for each in matches]
    wanted = set(map(last_word, names))
    closing = _closing_brackets(tokens)
    tree = cache(lambda: syntax.parse(code.encode("ascii", "replace")))  # one byte for each character
    calls = []
    line, counted = 1, 0
    for index, token in enumerate(tokens):
        if token not in wanted:
            continue
        is_bracketed = tokens[index - 1 : index] == ["("] and tokens[index + 1 : index + 3] == [")", "("]
        opening = index + 1 + is_bracketed
        if tokens[opening : opening + 1] != ["("]:
            continue
        spelling, first = _spelling(tokens, index)
        offset = matches[index].start()
        line, counted = line + code.count("\n", counted, offset), offset
        if not (matching := [name for name in sorted(names) if _is_spelling_of(name, spelling)]):
            continue
        if opening not in closing:
            raise BrokenSource(line, f"this call of {token} is never closed")
        arguments = _arguments(tokens, opening, closing)
        before = tokens[first - 1] if first else ";"
        # A macro counts however it parses. A function's name may be declared here, if a type can stand before it.
        may_declare = not token.isupper() and before not in _BEFORE_EXPRESSIONS and _MAY_END_A_TYPE.fullmatch(before)
        if not (may_declare and not spelling.startswith(".") and _declares(tree(), offset, arguments)):
            calls += [CallSite(name, line, arguments, conditions[bisect(starts, line) - 1]) for name in matching]
    return calls


def _live_code(source: Source, macros: Mapping[str, Macro | None]) -> tuple[str, list[int], list[Condition]]:
    """The code outside dead branches, on its own lines; and where each stretch of it starts, with its condition."""
    skeleton = tuple(
        part if part.directive else part._replace(text="\n")
        for part in source.parts
        if part.directive is None or _CONDITIONAL.fullmatch(part.directive)
    )
    preprocessor = Preprocessor(None, macros, {}, Allowance())
    try:
        spans = preprocessor.run("", Source(skeleton, {})).spans
    except Undecided as undecided:
        message = f"cannot tell which branch is taken; give {undecided.atom.text} with -D"
        raise BrokenSource(preprocessor.line, message) from None
    texts = {part.line: part.text for part in source.parts if part.directive is None}
    pieces, line = [], 1
    for span in spans:
        pieces += ["\n" * (span.line - line), texts[span.line]]
        line = span.line + texts[span.line].count("\n")
    return "".join(pieces), [span.line for span in spans], [span.condition for span in spans]


def _spelling(tokens: list[str], index: int) -> tuple[str, int]:
    """The name at `index` with its qualifiers, or with a dot if it is a member; and the index where that starts."""
    first = index
    while first and tokens[first - 1] == "::":
        scope = tokens[first - 2] if first > 1 else ""
        if not scope.isidentifier() or scope in _BEFORE_EXPRESSIONS:
            return "".join(tokens[first : index + 1]), first - 1
        first -= 2
    if first and tokens[first - 1] in (".", "->"):
        return "." + tokens[index], first
    return "".join(tokens[first : index + 1]), first


def _is_spelling_of(name: str, spelling: str) -> bool:
    return spelling in (name, f"std::{name}") or ("::" in name and spelling.endswith(f"::{name}"))


def _closing_brackets(tokens: list[str]) -> dict[int, int]:
    closing, waiting = {}, []
    for index, token in enumerate(tokens):
        if token == "(":
            waiting.append(index)
        elif token == ")" and waiting:
            closing[waiting.pop()] = index
    return closing


def _arguments(tokens: list[str], opening: int, closing: Mapping[int, int]) -> tuple[str, ...]:
    """Split as the preprocessor splits them, except that braces keep their commas too."""
    arguments: list[list[str]] = [[]]
    depth, previous = 0, "("
    for token in tokens[opening + 1 : closing[opening]]:
        depth += (token in ("(", "{")) - (token in (")", "}"))
        if token == "," and not depth:
            arguments.append([])
        elif token[0] == previous[0] == '"' and len(previous) > 1:  # adjacent strings are one
            arguments[-1][-1] = arguments[-1][-1][:-1] + token[1:]
        else:
            arguments[-1].append(f" {token}" if _is_word(previous) and _is_word(token) else token)
        previous = token
    return tuple(map("".join, arguments)) if arguments != [[]] else ()


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def _declares(root: Node, offset: int, arguments: tuple[str, ...]) -> bool:
    """Whether the name at the offset is that of a prototype or a definition."""
    node = root.descendant_for_byte_range(offset, offset + 1)
    kinds = []
    while node := node.parent if node else None:
        if node.type != "qualified_identifier":
            kinds.append(node.type)
    if kinds[:1] == ["function_declarator"] and not {"compound_statement", "ERROR"}.intersection(kinds):
        return True
    # Within a body, `MACRO close(h);` and `ok && close(h);` parse as declarations too; parameters tell a real one.
    return kinds[:1] != ["call_expression"] and bool(arguments and _PARAMETER.match(arguments[0]))
