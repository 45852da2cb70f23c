"""Macro definitions and their expansion, by the rules of the C++ standard."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from opscan import limits
from opscan.cpp.text.brackets import OpenBrackets
from opscan.cpp.text.literals import LITERAL, words

_NUMBER = r"\.?\d(?:[eEpP][+-]|'\w|[\w.])*"
_PUNCTUATOR = r"##|\.\.\.|::|->\*?|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^!=<>]=|\S"
TOKEN = re.compile(rf"(?P<space>\s*)(?P<text>{LITERAL}|{_NUMBER}|\w+|{_PUNCTUATOR})")
# Literals and numbers are matched only so that the letters in them are not taken for names.
_NAME_OR_LITERAL = re.compile(rf"{LITERAL}|{_NUMBER}|\w+")
_DEFINITION = re.compile(
    r"\s*(?P<name>[A-Za-z_]\w*)(?:\((?P<parameters>[^)]*)\))?(?P<body>.*)", re.DOTALL
)
_VARIADIC = "__VA_ARGS__"
_CHARACTERS_PER_TOKEN = 64  # a huge token counts as several, because it is more work


class Token(NamedTuple):
    text: str
    spaced: bool = False  # white space came before it, which the `#` operator must keep
    hidden: frozenset[str] = frozenset()  # the macros that it came from, and so cannot invoke


_Arguments = dict[str, list[Token]]  # by the name of the parameter
_PLACEHOLDER = Token("")  # stands for an empty argument, so that `##` has something to paste


class BadInvocation(Exception):
    """A macro is used in a way that does not compile."""


class Macro:
    def __init__(self, name: str, parameters: str | None, body: str) -> None:
        self.name = name
        self.body = body
        self.is_function = parameters is not None
        written = []
        if parameters and parameters.strip():
            written = [parameter.strip() for parameter in parameters.split(",")]
        self.is_variadic = bool(written) and written[-1].endswith("...")
        self.parameters = [
            parameter.removesuffix("...").strip() or _VARIADIC for parameter in written
        ]

    @classmethod
    def parse(cls, definition: str) -> "Macro | None":
        """Read what follows `#define`."""
        match = _DEFINITION.match(definition)
        if match is None:
            return None
        return cls(match["name"], match["parameters"], match["body"])

    @cached_property
    def tokens(self) -> list[Token]:
        return [Token(text, bool(space)) for space, text in TOKEN.findall(self.body.rstrip())]

    @cached_property
    def words(self) -> set[str]:
        return words(self.body)

    @cached_property
    def spaced_body(self) -> str:
        return " ".join(text for _, text in TOKEN.findall(self.body.rstrip()))


class _Input:
    """Tokens that wait to be rescanned, and then the text that follows them."""

    def __init__(self, pending: list[Token], text: str = "", position: int = 0) -> None:
        self.pending = pending[::-1]  # the next token is the last
        self.text = text
        self.position = position

    def opens_arguments(self) -> bool:
        if self.pending:
            return self.pending[-1].text == "("
        match = TOKEN.match(self.text, self.position)
        return match is not None and match["text"] == "("

    def take(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        match = TOKEN.match(self.text, self.position)
        if match is None:
            return None
        self.position = match.end()
        return Token(match["text"], bool(match["space"]))


class Expander:
    """Expands the macros that `lookup` knows."""

    def __init__(self, lookup: Callable[[str], Macro | None], budget: limits.Budget) -> None:
        self._lookup = lookup
        self._budget = budget
        self._depth = 0
        self.row = 0  # of the current invocation, within the current text

    def expand(self, text: str, names: set[str]) -> tuple[str, dict[int, str]]:
        """Expand the macros of these names, and keep every line where it was.

        Return the new text, and the first macro that was invoked on each row.
        """
        pieces: list[str] = []
        invoked: dict[int, str] = {}
        self.row = copied = 0
        for match in _NAME_OR_LITERAL.finditer(text):
            name, start = match[0], match.start()
            if name not in names or start < copied:
                continue
            self.row += text.count("\n", copied, start)
            source = _Input([Token(name)], text, match.end())
            expansion = self._constant(name) or " ".join(
                token.text for token in self._rescan(source)
            )
            self._spend_on(expansion)
            if expansion != name:
                invoked.setdefault(self.row, name)
            breaks = text.count("\n", start, source.position)
            pieces += [text[copied:start], " ", expansion, " ", "\n" * breaks]
            self.row += breaks
            copied = source.position
        pieces.append(text[copied:])
        return "".join(pieces), invoked

    def _constant(self, name: str) -> str | None:
        """Return the body of a macro that needs no substitution and no rescan.

        Long lists of types are like that.
        """
        macro = self._lookup(name)
        if (
            macro is None
            or macro.is_function
            or "#" in macro.body
            or any(map(self._lookup, macro.words))
        ):
            return None
        self._budget.spend(macro.spaced_body.count(" ") + 1)
        return macro.spaced_body

    def _rescan(self, source: _Input) -> list[Token]:
        """Expand the pending tokens.

        Only a macro's arguments are taken from the text after them.
        """
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()
        output: list[Token] = []
        while source.pending:
            token = source.pending.pop()
            macro = None
            if token.text not in token.hidden and not _ends_with_defined(output):
                macro = self._lookup(token.text)
            if macro is None or (macro.is_function and not source.opens_arguments()):
                output.append(token)
            else:
                source.pending += reversed(self._invoke(macro, token, source))
        self._depth -= 1
        return output

    def _invoke(self, macro: Macro, name: Token, source: _Input) -> list[Token]:
        """Return the tokens that replace one invocation."""
        arguments: _Arguments = {}
        last = name
        if macro.is_function:
            arguments, last = self._take_arguments(macro, source)
        hidden = (name.hidden & last.hidden) | {macro.name}
        body = self._substitute(macro.tokens, macro, arguments)
        self._budget.spend(len(body) + len(hidden))
        if body:
            body[0] = body[0]._replace(spaced=name.spaced)
        # Most tokens hide nothing of their own, and can share one set.
        return [
            Token(text, spaced, own_hidden | hidden if own_hidden else hidden)
            for text, spaced, own_hidden in body
            if text
        ]

    def _take_arguments(self, macro: Macro, source: _Input) -> tuple[_Arguments, Token]:
        """Return the arguments, and the bracket that closed them."""
        source.take()  # the opening bracket
        found: list[list[Token]] = [[]]
        brackets = OpenBrackets("(")
        while (token := source.take()) and (brackets.depth or token.text != ")"):
            brackets.see(token.text)
            takes_the_rest = macro.is_variadic and len(found) == len(macro.parameters)
            if token.text == "," and not brackets.depth and not takes_the_rest:
                found.append([])
            else:
                found[-1].append(token)
        self._budget.spend(sum(map(len, found)))
        if token is None:
            raise BadInvocation(f"the arguments of macro {macro.name} never end")

        expected = len(macro.parameters)
        if macro.is_variadic and len(found) == expected - 1:
            found.append([])
        if expected == 0 and found == [[]]:
            found = []
        if len(found) != expected:
            raise BadInvocation(f"macro {macro.name} takes {expected} arguments, not {len(found)}")
        return dict(zip(macro.parameters, found, strict=True)), token

    def _substitute(self, body: list[Token], macro: Macro, arguments: _Arguments) -> list[Token]:
        """Put the arguments in place of the parameters, and apply `#`, `##` and `__VA_OPT__`."""
        variable_part = arguments[macro.parameters[-1]] if macro.is_variadic else None
        output: list[Token] = []
        is_pasting = False
        index = 0
        while index < len(body):
            token = body[index]
            index += 1
            following = body[index].text if index < len(body) else ""
            if token.text == "##" and output:
                is_pasting = True
                continue

            replacement = [token]
            if token.text == "#" and following in arguments:
                replacement = [Token(_stringify(arguments[following]))]
                index += 1
            elif token.text == "__VA_OPT__" and following == "(" and variable_part is not None:
                end = _end_of_optional_part(body, index)
                optional = body[index + 1 : end] if variable_part else []
                replacement = self._substitute(optional, macro, arguments)
                index = end + 1
            elif token.text in arguments:
                replacement = arguments[token.text]
                if is_pasting and replacement is variable_part and output[-1].text == ",":
                    # GNU's `, ## __VA_ARGS__` drops the comma if there are no such arguments.
                    is_pasting = False
                    if not variable_part:
                        output.pop()
                elif not is_pasting and following != "##":
                    replacement = self._rescan(_Input(replacement))
                self._budget.spend(len(replacement))

            first, *others = replacement or [_PLACEHOLDER]
            if is_pasting:
                output[-1] = Token(output[-1].text + first.text, output[-1].spaced)
            elif first is token:
                output.append(token)
            else:
                output.append(first._replace(spaced=token.spaced))
            self._spend_on(output[-1].text)
            output += others
            is_pasting = False
        return output

    def _spend_on(self, text: str) -> None:
        if len(text) >= _CHARACTERS_PER_TOKEN:
            self._budget.spend(len(text) // _CHARACTERS_PER_TOKEN)


def _ends_with_defined(tokens: list[Token]) -> bool:
    """Whether the next token is the operand of `defined`, which is never expanded."""
    if not tokens:
        return False
    if tokens[-1].text == "(" and len(tokens) > 1:
        return tokens[-2].text == "defined"
    return tokens[-1].text == "defined"


def _end_of_optional_part(tokens: list[Token], opening: int) -> int:
    brackets = OpenBrackets("(")
    for index in range(opening, len(tokens)):
        brackets.see(tokens[index].text)
        if not brackets.depth:
            return index
    raise BadInvocation("a __VA_OPT__ never ends")


def _stringify(tokens: list[Token]) -> str:
    spelled = "".join(" " * token.spaced + token.text for token in tokens).lstrip()
    escaped = spelled.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
