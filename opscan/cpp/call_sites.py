"""Finds the calls of named functions and macros in a file, as written: no macro is expanded and no header is read."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.parse import syntax
from opscan.cpp.preprocess.conditions import Condition, Undecided
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance, Preprocessor
from opscan.cpp.text.lexer import LITERAL, BrokenSource, Source, lex

_TOKEN = re.compile(rf"{LITERAL}|\w+|::|->|\S")
_CONDITIONAL = re.compile(r"(el)?if(n?def)?|else|endif")
_BEFORE_EXPRESSIONS = frozenset({"return", "else", "do", "case", "throw", "and", "or", "not", "co_return", "co_await"})
_MAY_END_A_TYPE = re.compile(r"\w+|[*&>)]")
_LONGEST_TEMPLATE_ARGUMENTS = 64  # tokens
_PARAMETER = re.compile(r"(void|int|char|bool|long|unsigned|const)\b|[\w:]+(?:<.*>)?(?: \w|[*&]+\w*$)")


class CallSite(NamedTuple):
    name: str  # as it was asked for
    line: int
    arguments: tuple[str, ...]  # with no space but between words
    condition: Condition

    def excludes(self, other: "CallSite") -> bool:
        """Whether no build has both, as with the two branches of one `#if`."""
        return _exclude(self.condition, other.condition)


def _exclude(one: Condition, other: Condition) -> bool:
    return any(term.negated() in other for term in one)


def last_word(name: str) -> str:
    return name.rpartition(":")[2].lstrip(".")


def find_calls(text: str, names: Collection[str], macros: Mapping[str, Macro | None]) -> list[CallSite]:
    """A name is `open` (also called as `::open` or `std::open`), `ns::open`, or `.open` for a method."""
    code, starts, conditions = _live_code(lex(text), macros)
    matches = list(_TOKEN.finditer(code))
    tokens = [each[0] for each in matches]
    wanted = set(map(last_word, names))
    # Nested calls have their tokens read once for each level.
    budget = limits.Budget("the arguments of nested calls", len(tokens) + limits.MACRO_TOKENS, "tokens")

    def condition_of(index: int) -> Condition:
        return conditions[bisect(starts, matches[index].start()) - 1]

    def after(opening: int) -> Iterator[str]:
        """The tokens that one build sees: the branches of an #if may each open or close the same call."""
        taken, previous, is_left_out = condition_of(opening), None, False
        for index in range(opening + 1, len(tokens)):
            budget.spend()
            if (condition := condition_of(index)) is not previous:
                previous, is_left_out = condition, _exclude(condition, taken)
                taken = taken if is_left_out else tuple({*taken, *condition})
            if not is_left_out:
                yield tokens[index]

    tree = cache(lambda: syntax.parse(code.encode("ascii", "replace")))  # one byte for each character
    calls = []
    line, counted = 1, 0
    for index, token in enumerate(tokens):
        if token not in wanted:
            continue
        is_bracketed = tokens[index - 1 : index] == ["("] and tokens[index + 1 : index + 3] == [")", "("]
        opening = _after_template_arguments(tokens, index + 1) + is_bracketed
        if tokens[opening : opening + 1] != ["("]:
            continue
        spelling, first = _spelling(tokens, index)
        offset = matches[index].start()
        line, counted = line + code.count("\n", counted, offset), offset
        if not (matching := [name for name in sorted(names) if _is_spelling_of(name, spelling)]):
            continue
        if (arguments := _arguments(after(opening))) is None:
            raise BrokenSource(line, f"this call of {token} is never closed")
        before = tokens[first - 1] if first else ";"
        # A macro counts however it parses. A function's name may be declared here, if a type can stand before it.
        may_declare = not token.isupper() and before not in _BEFORE_EXPRESSIONS and _MAY_END_A_TYPE.fullmatch(before)
        if not (may_declare and not spelling.startswith(".") and _declares(tree(), offset, arguments)):
            calls += [CallSite(name, line, arguments, condition_of(index)) for name in matching]
    return calls


def _live_code(source: Source, macros: Mapping[str, Macro | None]) -> tuple[str, list[int], list[Condition]]:
    """The code outside dead branches, on its own lines; and the offset of each stretch of it, with its condition."""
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
    pieces, starts, line, offset = [], [], 1, 0
    for span in spans:
        pieces.append("\n" * (span.line - line) + texts[span.line])
        starts.append(offset)
        offset += len(pieces[-1])
        line = span.line + texts[span.line].count("\n")
    return "".join(pieces), starts, [span.condition for span in spans]


def _spelling(tokens: list[str], index: int) -> tuple[str, int]:
    """The name at `index` with its qualifiers, or with a dot if it is a member; and the index where that starts."""
    first = index
    while first and tokens[first - 1] == "::":
        scope = tokens[first - 2] if first > 1 else ""
        if not scope.isidentifier() or scope in _BEFORE_EXPRESSIONS:
            return "".join(tokens[first : index + 1]), first - 1
        first -= 2
    if first and tokens[first - 1] in (".", "->", "template"):  # as in `x.template get<T>()`
        return "." + tokens[index], first
    return "".join(tokens[first : index + 1]), first


def _is_spelling_of(name: str, spelling: str) -> bool:
    return spelling in (name, f"std::{name}") or ("::" in name and spelling.endswith(f"::{name}"))


def _after_template_arguments(tokens: list[str], start: int) -> int:
    """The index after the `<...>` that begins at `start`; with none there, `start`."""
    depth = 0
    for index, token in enumerate(tokens[start : start + _LONGEST_TEMPLATE_ARGUMENTS], start):
        depth += (token == "<") - (token == ">")
        if depth <= 0 or token in (";", "{", "|", "?"):
            return index + 1 if token == ">" and not depth else start
    return start


def _arguments(tokens: Iterable[str]) -> tuple[str, ...] | None:
    """Split as the preprocessor splits them, except that braces keep their commas too. None if no `)` ends them."""
    arguments: list[list[str]] = [[]]
    brackets, braces, previous = 0, 0, "("
    for token in tokens:
        brackets += (token == "(") - (token == ")")
        braces += (token == "{") - (token == "}")
        if brackets < 0:
            return tuple(map("".join, arguments)) if arguments != [[]] else ()
        if token == "," and not (brackets or braces):
            arguments.append([])
        elif token[0] == previous[0] == '"' and len(previous) > 1:  # adjacent strings are one
            arguments[-1][-1] = arguments[-1][-1][:-1] + token[1:]
        else:
            arguments[-1].append(f" {token}" if _is_word(previous) and _is_word(token) else token)
        previous = token
    return None


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def _declares(root: Node, offset: int, arguments: tuple[str, ...]) -> bool:
    """Whether the name at the offset is that of a prototype or a definition."""
    kinds = _enclosing_kinds(root.descendant_for_byte_range(offset, offset + 1))
    innermost = next(kinds, None)
    if innermost == "function_declarator" and not any(each in ("compound_statement", "ERROR") for each in kinds):
        return True
    # Within a body, `MACRO close(h);` and `ok && close(h);` parse as declarations too; parameters tell a real one.
    return innermost != "call_expression" and bool(arguments and _PARAMETER.match(arguments[0]))


def _enclosing_kinds(name: Node | None) -> Iterator[str]:
    """From the inside out, and only on demand: each step up costs a walk down from the root."""
    while name := name.parent if name else None:
        if name.type not in ("qualified_identifier", "template_function", "template_method"):
            yield name.type
