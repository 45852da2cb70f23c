"""Macro definitions and their expansion, by the rules of the C++ standard."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from opscan import limits
from opscan.cpp.text.lexer import LITERAL

_NUMBER = r"\.?\d(?:[eEpP][+-]|'\w|[\w.])*"
_PUNCTUATOR = r"##|\.\.\.|::|->\*?|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^!=<>]=|\S"
_TOKEN = re.compile(rf"(\s*)({LITERAL}|{_NUMBER}|\w+|{_PUNCTUATOR})")
_NAME_OR_OPAQUE = re.compile(rf"{LITERAL}|{_NUMBER}|\w+")
_DEFINITION = re.compile(r"\s*([A-Za-z_]\w*)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_VARIADIC = "__VA_ARGS__"


class Token(NamedTuple):
    text: str
    spaced: bool = False  # white space came before it, which `#` must keep
    hidden: frozenset[str] = frozenset()  # the macros that it came from, and so cannot invoke


_NOTHING = Token("")


class BadInvocation(Exception):
    """A macro is used in a way that does not compile."""


class Macro:
    def __init__(self, name: str, parameters: str | None, body: str) -> None:
        self.name, self.body = name, body
        self.is_function = parameters is not None
        names = [each.strip() for each in parameters.split(",")] if parameters and parameters.strip() else []
        self.is_variadic = bool(names) and names[-1].endswith("...")
        self.parameters = [each.removesuffix("...").strip() or _VARIADIC for each in names]

    @classmethod
    def parse(cls, definition: str) -> "Macro | None":
        """From what follows `#define`."""
        match = _DEFINITION.match(definition)
        return cls(*match.groups()) if match else None

    @cached_property
    def tokens(self) -> list[Token]:
        return [Token(text, bool(space)) for space, text in _TOKEN.findall(self.body)]


class _Input:
    """Tokens that wait to be rescanned, and then the text that follows them."""

    def __init__(self, pending: list[Token], text: str = "", position: int = 0) -> None:
        self.pending, self.text, self.position = pending[::-1], text, position

    def opens_arguments(self) -> bool:
        if self.pending:
            return self.pending[-1].text == "("
        match = _TOKEN.match(self.text, self.position)
        return match is not None and match[2] == "("

    def take(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        match = _TOKEN.match(self.text, self.position)
        if match is None:
            return None
        self.position = match.end()
        return Token(match[2], bool(match[1]))


class Expander:
    """Expands the macros that `lookup` knows."""

    def __init__(self, lookup: Callable[[str], Macro | None], budget: limits.Budget) -> None:
        self._lookup, self._budget = lookup, budget
        self._depth = 0
        self.row = 0  # of the invocation at hand, within the text at hand

    def expand(self, text: str, names: set[str]) -> tuple[str, dict[int, str]]:
        """The text with these macros expanded and its line count kept, and the macro invoked on each row."""
        pieces: list[str] = []
        invoked: dict[int, str] = {}
        self.row = copied = 0
        for match in _NAME_OR_OPAQUE.finditer(text):
            if match[0] not in names or match.start() < copied:
                continue
            self.row += text.count("\n", copied, match.start())
            source = _Input([Token(match[0])], text, match.end())
            expansion = " ".join(token.text for token in self._rescan(source))
            self._budget.spend(len(expansion) // 64)  # a few huge strings are work too
            breaks = text.count("\n", match.start(), source.position)
            pieces += [text[copied : match.start()], " ", expansion, " ", "\n" * breaks]
            if expansion != match[0]:
                invoked.setdefault(self.row, match[0])
            self.row += breaks
            copied = source.position
        return "".join([*pieces, text[copied:]]), invoked

    def _rescan(self, source: _Input) -> list[Token]:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()
        output: list[Token] = []
        while source.pending:
            token = source.pending.pop()
            is_tested = "defined" in (each.text for each in output[-2:]) and output[-1].text in ("defined", "(")
            macro = None if token.text in token.hidden or is_tested else self._lookup(token.text)
            if macro is None or (macro.is_function and not source.opens_arguments()):
                output.append(token)
                continue
            arguments, closing = self._arguments(macro, source) if macro.is_function else ({}, token)
            hidden = (token.hidden & closing.hidden) | {macro.name}
            body = self._substitute(macro.tokens, macro, arguments)
            self._budget.spend(len(body) + len(hidden))
            if body:
                body[0] = body[0]._replace(spaced=token.spaced)
            source.pending += [
                Token(text, spaced, own | hidden if own else hidden) for text, spaced, own in reversed(body) if text
            ]
        self._depth -= 1
        return output

    def _arguments(self, macro: Macro, source: _Input) -> tuple[dict[str, list[Token]], Token]:
        """The arguments by parameter name, and the bracket that closed them."""
        source.take()
        found: list[list[Token]] = [[]]
        depth = 0
        while (token := source.take()) and (depth or token.text != ")"):
            depth += (token.text == "(") - (token.text == ")")
            if token.text == "," and not depth and not (macro.is_variadic and len(found) == len(macro.parameters)):
                found.append([])
            else:
                found[-1].append(token)
        self._budget.spend(sum(map(len, found)))
        if token is None:
            raise BadInvocation(f"the arguments of macro {macro.name} never end")
        if macro.is_variadic and len(found) == len(macro.parameters) - 1:
            found.append([])
        if len(found) != len(macro.parameters) and (macro.parameters or found != [[]]):
            raise BadInvocation(f"macro {macro.name} takes {len(macro.parameters)} arguments, not {len(found)}")
        return dict(zip(macro.parameters, found, strict=False)), token

    def _substitute(self, body: list[Token], macro: Macro, arguments: dict[str, list[Token]]) -> list[Token]:
        rest = arguments[macro.parameters[-1]] if macro.is_variadic else None
        output: list[Token] = []
        pasting, index = False, 0
        while index < len(body):
            token = body[index]
            index += 1
            following = body[index].text if index < len(body) else ""
            if token.text == "##" and output:
                pasting = True
                continue
            if token.text == "#" and following in arguments:
                new = [Token(_stringify(arguments[following]))]
                index += 1
            elif token.text == "__VA_OPT__" and following == "(" and rest is not None:
                end = _closing_index(body, index)
                new = self._substitute(body[index + 1 : end], macro, arguments) if rest else []
                index = end + 1
            elif token.text in arguments:
                new = arguments[token.text]
                if pasting and new is rest and output[-1].text == ",":  # GNU's `, ## __VA_ARGS__`
                    pasting = False
                    output = output if rest else output[:-1]
                elif not pasting and following != "##":
                    new = self._rescan(_Input(new))
                self._budget.spend(len(new))
            else:
                new = [token]
            first, *others = new or [_NOTHING]
            if pasting:
                output[-1] = Token(output[-1].text + first.text, output[-1].spaced)
                self._budget.spend(len(output[-1].text) // 64)
            else:
                output.append(first if first is token else first._replace(spaced=token.spaced))
                self._budget.spend(len(first.text) // 64)
            output += others
            pasting = False
        return output


def _closing_index(tokens: list[Token], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].text == "(") - (tokens[index].text == ")")
        if not depth:
            return index
    raise BadInvocation("a __VA_OPT__ never ends")


def _stringify(tokens: list[Token]) -> str:
    spelled = "".join(" " * token.spaced + token.text for token in tokens).lstrip()
    return '"' + spelled.replace("\\", "\\\\").replace('"', '\\"') + '"'
