"""The expression after `#if` or `#elif`: its operators, and whether it holds."""

import re
from collections.abc import Callable

from opscan import limits
from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided, settle
from opscan.cpp.preprocess.integers import Integer, Truth, Unknown
from opscan.cpp.preprocess.macro_table import MacroTable
from opscan.cpp.preprocess.macros import TOKEN
from opscan.cpp.text.brackets import closing_bracket

# From the one that binds most loosely. `integers.binary` gives each its meaning.
_BINARY_OPERATORS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {
    symbol: level
    for level, symbols in enumerate(_BINARY_OPERATORS, start=1)
    for symbol in symbols.split()
}
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_HAS_INCLUDE = re.compile(r'\b__has_include\s*\(\s*("[^"]*"|<[^<>]*>)\s*\)')
_KEYWORDS = {"true": True, "false": False, "__cplusplus": 201703}  # builds use C++17
_MALFORMED = Unknown("the expression is malformed")


def evaluate_if(
    expression: str,
    macros: MacroTable,
    expand: Callable[[str], str],
    has_header: Callable[[str], bool],
    decisions: Decisions,
) -> Truth:
    """Tell whether the expression holds.

    It is `Unknown` only if no build could settle it either.
    """
    # The operators on macros and headers go first, since their operands must not be expanded.
    # Each is replaced by a new name that stands for its result.
    results: dict[str, bool | Open] = {}

    def name_for(result: bool | Open) -> str:
        name = f"__opscan_{len(results)}"
        results[name] = result
        return name

    def defined(match: re.Match[str]) -> str:
        return name_for(macros.is_defined(match[1] or match[2]))

    def has_include(match: re.Match[str]) -> str:
        # A header that the repository lacks may still come with the SDK or the system.
        return name_for(has_header(match[1]) or Open.of(match[0]))

    def replace_operators(code: str) -> str:
        return _HAS_INCLUDE.sub(has_include, _DEFINED.sub(defined, code))

    def value_of(name: str) -> int | Open:
        if name in results:
            return results[name]
        if name in _KEYWORDS:
            return _KEYWORDS[name]
        return macros.value_of(name)

    # A macro may bring a `defined` of its own.
    expanded = replace_operators(expand(replace_operators(expression)))
    holds = _Parser(expanded, value_of, decisions, macros.context).truth_of_whole()
    values = (value_of(name) for name in _names_in(expanded))
    if isinstance(holds, Unknown) and any(isinstance(value, Open) for value in values):
        return settle(Open.of(expression, compound=True), decisions, macros.context)
    return holds


def _names_in(code: str) -> list[str]:
    tokens = [token for _, token in TOKEN.findall(code)]
    return [
        token
        for token in tokens
        if token.isidentifier() and token not in integers.ALTERNATIVE_SPELLINGS
    ]


class _Malformed(Exception):
    pass


class _Parser:
    """Computes the value of an expression while it reads it, by precedence climbing."""

    def __init__(
        self,
        code: str,
        value_of: Callable[[str], int | Open],
        decisions: Decisions,
        context: Condition,
    ) -> None:
        self._code = code
        self._value_of = value_of
        self._decisions = decisions
        self._context = context
        self._position = 0
        self._depth = 0

    def truth_of_whole(self) -> Truth:
        try:
            value = self._conditional()
            self._expect("")
        except _Malformed:
            return _MALFORMED
        return self._truth(value)

    def _conditional(self) -> Integer:
        test = self._binary(lowest=1)
        if self._peek() != "?":
            return test
        self._take()
        self._descend()
        if_true = self._conditional()
        self._expect(":")
        if_false = self._conditional()
        self._depth -= 1

        holds = self._truth(test)
        if isinstance(holds, Open):
            raise Undecided(holds)
        if isinstance(holds, Unknown):
            return holds
        chosen, other = (if_true, if_false) if holds else (if_false, if_true)
        if isinstance(other, integers.Unsigned):  # That makes the result unsigned too.
            return integers.binary("+", chosen, integers.Unsigned(0))
        return chosen

    def _binary(self, lowest: int) -> Integer:
        """Read operands that are joined by operators of this precedence or a higher one."""
        left = self._unary()
        while (precedence := _PRECEDENCE.get(self._peek(), 0)) >= lowest:
            symbol = self._take()
            right = self._binary(precedence + 1)
            if symbol in ("&&", "||"):
                left = integers.logical(symbol, self._truth(left), self._truth(right))
            else:
                left = integers.binary(symbol, left, right)
        return left

    def _unary(self) -> Integer:
        self._descend()
        token = self._take()
        value: Integer
        if token == "!":
            value = integers.negation(self._truth(self._unary()))
        elif token in ("+", "-", "~"):
            value = integers.unary(token, self._unary())
        elif token == "(":
            value = self._conditional()
            self._expect(")")
        else:
            value = self._operand(token)
        self._depth -= 1
        return value

    def _operand(self, token: str) -> Integer:
        if token[:1].isdigit():
            return integers.number(token)
        if len(token) > 2 and token.startswith("'"):
            return integers.character(token)
        if not token.isidentifier():
            raise _Malformed
        if self._peek() == "(":
            return self._unknown_call(token)
        return self._value_of(token)

    def _unknown_call(self, name: str) -> Open:
        """Read a call such as `__has_feature(x)`, which only the compiler can answer."""
        start = self._position - len(name)
        end = closing_bracket(self._code, self._code.index("(", self._position))
        if end is None:
            raise _Malformed
        self._position = end + 1
        return Open.of(" ".join(self._code[start : self._position].split()))

    def _truth(self, value: Integer) -> Truth:
        return integers.truth(value, self._decisions, self._context)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()

    def _peek(self) -> str:
        """Return the next token, or the empty text at the end."""
        match = TOKEN.match(self._code, self._position)
        if match is None:
            return ""
        return integers.ALTERNATIVE_SPELLINGS.get(match["text"], match["text"])

    def _take(self) -> str:
        token = self._peek()
        if match := TOKEN.match(self._code, self._position):
            self._position = match.end()
        return token

    def _expect(self, token: str) -> None:
        if self._take() != token:
            raise _Malformed
