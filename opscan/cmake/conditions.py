"""The condition of an if(), elseif() or while(). It is None where only a configure can tell."""

import operator
import re
from collections.abc import Callable

from opscan.cmake import paths, regex
from opscan.cmake.machine import Machine
from opscan.cmake.syntax import Command
from opscan.cmake.values import Opaque, Operand, text_of, texts_of
from opscan.tree.paths import is_within

Truth = bool | None
_Item = Operand | Truth  # an operand, or the result of a part that has been evaluated

_TRUE = frozenset({"1", "ON", "YES", "TRUE", "Y"})
_FALSE = frozenset({"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"})
_INTEGER = re.compile(r"[-+]?[0-9]{1,15}")
_MAY_BE_NUMBER = re.compile(r"\s*[-+]?(?:[0-9.]|inf|nan)", re.IGNORECASE)
_ORDERS: dict[str, Callable[[int, int], bool]] = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
}
_ON_DISK = frozenset({"EXISTS", "IS_DIRECTORY"})
_UNARY = _ON_DISK | {"DEFINED", "COMMAND", "POLICY", "TARGET", "TEST", "IS_SYMLINK", "IS_ABSOLUTE"}
_BINARY = frozenset(
    {"MATCHES", "IN_LIST", "IS_NEWER_THAN", "PATH_EQUAL"}
    | {kind + order for kind in ("", "STR", "VERSION_") for order in _ORDERS}
)


def holds(machine: Machine, command: Command) -> Truth:
    if command.name == "else":
        return True
    operands = machine.operands(command)
    if any(_keyword(operand) in _ON_DISK for operand in operands):
        machine.mention(command, [operand.value for operand in operands])
    if not all(operand.is_one_argument for operand in operands):
        return None
    condition = _Condition(machine, command)
    groups: list[list[_Item]] = [[]]
    for operand in operands:
        if _keyword(operand) == "(":
            groups.append([])
        elif _keyword(operand) == ")" and len(groups) > 1:
            inner = groups.pop()
            groups[-1].append(condition.evaluate(inner))
        else:
            groups[-1].append(operand)
    return condition.evaluate(groups[0]) if len(groups) == 1 else None


def is_off(text: str) -> bool:
    return text.upper() in _FALSE or text == "NOTFOUND" or text.endswith("-NOTFOUND")


def _keyword(item: _Item) -> str | None:
    if isinstance(item, Operand) and not item.is_quoted:
        return item.text
    return None


class _Condition:
    def __init__(self, machine: Machine, command: Command) -> None:
        self._machine = machine
        self._command = command
        self._line = command.line

    def evaluate(self, items: list[_Item]) -> Truth:
        """A condition without parentheses.

        As in CMake, each kind of operator has a pass of its own.
        """
        if not items:
            return False
        items = self._apply_prefixes(items, _UNARY, self._test)
        items = self._apply_comparisons(items)
        items = self._apply_prefixes(items, frozenset({"NOT"}), self._negate)
        connectives = [_keyword(item) for item in items[1::2]]
        if len(items) % 2 == 0 or not set(connectives) <= {"AND", "OR"}:
            return None
        if len(set(connectives)) > 1 and len(connectives) > 2:
            return None  # CMake does not group such a chain from left to right
        result = self._truth(items[0])
        for connective, item in zip(connectives, items[2::2], strict=True):
            deciding = connective == "OR"
            sides = (result, self._truth(item))
            if deciding in sides:
                result = deciding
            elif None in sides:
                result = None
            else:
                result = not deciding
        return result

    def _apply_prefixes(
        self, items: list[_Item], keywords: frozenset[str], apply: Callable[[str, _Item], Truth]
    ) -> list[_Item]:
        reduced: list[_Item] = []
        for item in items:
            keyword = _keyword(reduced[-1]) if reduced else None
            if keyword is not None and keyword in keywords:
                reduced[-1] = apply(keyword, item)
            else:
                reduced.append(item)
        return reduced

    def _apply_comparisons(self, items: list[_Item]) -> list[_Item]:
        reduced: list[_Item] = []
        for item in items:
            keyword = _keyword(reduced[-1]) if len(reduced) > 1 else None
            if keyword is not None and keyword in _BINARY:
                reduced[-2:] = [self._compare(reduced[-2], keyword, item)]
            else:
                reduced.append(item)
        return reduced

    def _negate(self, _: str, item: _Item) -> Truth:
        truth = self._truth(item)
        return None if truth is None else not truth

    def _truth(self, item: _Item) -> Truth:
        if not isinstance(item, Operand):
            return item
        text = item.text
        if text is None:
            return None
        if text.upper() in _TRUE:
            return True
        if is_off(text):
            return False
        if _INTEGER.fullmatch(text):
            return int(text) != 0
        if _MAY_BE_NUMBER.match(text) and not text.isidentifier():
            return None
        if item.is_quoted:
            return False
        value = text_of(self._machine.look_up(text, self._line))
        return None if value is None else not is_off(value)

    def _test(self, keyword: str, item: _Item) -> Truth:
        text = item.text if isinstance(item, Operand) else None
        if text is None:
            return None
        if keyword == "DEFINED" and "{" not in text:
            value = self._machine.look_up(text, self._line)
            return None if isinstance(value, Opaque) else bool(value)
        if keyword in _ON_DISK:
            return self._exists(text, keyword == "IS_DIRECTORY")
        return None

    def _exists(self, text: str, as_directory: bool) -> Truth:
        directory = self._machine.frame.directory
        path = paths.from_root(text, directory)
        if path is None or not text.startswith("/"):
            return None
        tree = self._machine.settings.tree
        if tree.exists(path):
            return tree.is_directory(path) or not as_directory
        # Elsewhere the build may fetch or generate what the tree lacks.
        is_own = directory != self._machine.settings.top and is_within(path, directory)
        return False if is_own or self._machine.settings.is_sealed else None

    def _compare(self, left: _Item, keyword: str, right: _Item) -> Truth:
        if not (isinstance(left, Operand) and isinstance(right, Operand)):
            return None
        subject = self._variable_or_text(left, is_likely_name=True)
        if subject is None or right.text is None:
            return None
        if keyword == "MATCHES":
            return regex.search(right.text, subject)
        if keyword == "IN_LIST":
            elements = self._machine.look_up(right.text, self._line)
            return None if isinstance(elements, Opaque) else subject in texts_of(elements)
        other = self._variable_or_text(right, is_likely_name=False)
        if other is None:
            return None
        if keyword == "STREQUAL":
            return subject == other
        if keyword in _ORDERS and _INTEGER.fullmatch(subject) and _INTEGER.fullmatch(other):
            return _ORDERS[keyword](int(subject), int(other))
        return None

    def _variable_or_text(self, operand: Operand, is_likely_name: bool) -> str | None:
        """A word without quotes stands for its variable, if that is defined."""
        text = operand.text
        if text is None or operand.is_quoted or isinstance(operand.value, Opaque):
            return text
        value = self._machine.look_up(text, self._line)
        if not isinstance(value, Opaque):
            return text_of(value) if value else text
        if self._machine.scope.get(text) is not None:
            return None
        # Nothing here sets it.
        # The command line defines names such as ENABLE_TEST, and not `ascend950` or `-1`.
        is_spelled_out = operand.value[0].written in self._command.arguments
        is_name = text.isidentifier() and (
            text != text.lower() or (is_likely_name and is_spelled_out)
        )
        return None if is_name else text
