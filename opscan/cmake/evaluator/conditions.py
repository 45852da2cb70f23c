"""The conditions of if() and while()."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial

from opscan.cmake.evaluator import paths, regex
from opscan.cmake.evaluator.machine import Machine
from opscan.cmake.evaluator.program import Step
from opscan.cmake.evaluator.unknowns import mark_in
from opscan.cmake.evaluator.values import elements
from opscan.tree import Kind

Truth = bool | str  # A mark stands for "not decided", and says why.

_TRUE = frozenset({"1", "ON", "YES", "TRUE", "Y"})
_FALSE = frozenset({"0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND", ""})
_CONSTANTS = _TRUE | _FALSE
_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_ORDERS = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
_BINARY = frozenset(
    {"MATCHES", "IN_LIST", "IS_NEWER_THAN", "PATH_EQUAL"}
    | {kind + order for kind in ("", "STR", "VERSION_") for order in _ORDERS}
)
_ABOUT_FILES = ("EXISTS", "IS_DIRECTORY", "IS_SYMLINK")
_UNARY = frozenset({*_ABOUT_FILES, "DEFINED", "TARGET", "COMMAND", "POLICY", "TEST", "IS_ABSOLUTE"})


class _Form(Enum):
    QUOTED = "only text"
    WRITTEN = "spelled out, so it may name a variable from the command line"
    EXPANDED = "the value of a variable"


def is_false(text: str) -> bool:
    return (len(text) < 9 and text.upper() in _FALSE) or text.endswith("-NOTFOUND")


def evaluate(machine: Machine, step: Step) -> Truth:
    machine.step = step
    templates = step.templates or step.prepare()
    written = step.constants
    if written and len(written) == 1 and written[0].isidentifier() and not templates[0].is_quoted:
        # Most conditions are one variable with a known value.
        value = machine.variables.get(written[0]) or ""
        if value.isascii() and written[0].upper() not in _CONSTANTS:
            return not is_false(value)
    return _Condition(machine, step).chain()


class _Condition:
    __slots__ = ("_forms", "_keywords", "_machine", "_position", "_texts")

    def __init__(self, machine: Machine, step: Step) -> None:
        self._machine = machine
        self._texts: list[str] = []
        self._forms: list[_Form] = []
        self._keywords: list[str] = []  # Like the texts, but a quoted one is no keyword.
        self._position = 0
        for template in step.templates or step.prepare():
            is_quoted, texts, _ = template
            form = _Form.WRITTEN
            if texts is None:
                texts, form = machine.expand(template), _Form.EXPANDED
            for text in texts:
                self._texts.append(text)
                self._forms.append(_Form.QUOTED if is_quoted else form)
                self._keywords.append("" if is_quoted else text)

    def _keyword(self) -> str:
        return self._keywords[self._position] if self._position < len(self._keywords) else ""

    def chain(self) -> Truth:
        """AND and OR bind equally strongly. CMake joins neighbours in pairs, round after round."""
        truths = [self._test()]
        if self._position >= len(self._texts):
            return truths[0]
        keywords = []
        while (keyword := self._keyword()) in ("AND", "OR"):
            self._position += 1
            keywords.append(keyword)
            truths.append(self._test())
        while keywords:
            pairs = map(_joined, truths[::2], keywords[::2], truths[1::2])
            unpaired = truths[-1:] if len(truths) % 2 else []
            truths, keywords = [*pairs, *unpaired], keywords[1::2]
        return truths[0]

    def _test(self) -> Truth:
        position = self._position
        left = len(self._texts) - position
        keyword = self._keyword()
        if left > 2 and keyword not in _UNARY and self._keywords[position + 1] in _BINARY:
            self._position += 3
            return self._binary(position)
        self._position += 1
        if left <= 1:
            return left == 1 and self._single(position)
        if keyword == "NOT":
            truth = self._test()
            return not truth if isinstance(truth, bool) else truth
        if keyword == "(":
            truth = self.chain()
            self._position += 1
            return truth
        if keyword in _UNARY:
            self._position += 1
            return self._decide(partial(self._unary, keyword), self._texts[position + 1])
        if keyword in _BINARY:  # Its first operand was empty.
            self._position += 1
            return False
        return self._single(position)

    def _decide(self, test: Callable[..., Truth], *texts: str) -> Truth:
        """Makes a test with each text that the operands may be."""
        together = "".join(texts)
        if together.isascii() or not (mark := mark_in(together)):
            return test(*texts)
        truths = set()
        for reading in self._machine.unknowns.readings(texts):
            truths.add(mark_in("".join(reading)) or test(*reading))
            if len(truths) > 1:
                return mark
        return truths.pop()

    def _single(self, position: int) -> Truth:
        form = self._forms[position]

        def test(text: str) -> Truth:
            if is_false(text):
                return False
            if text.upper() in _TRUE:
                return True
            if _NUMBER.fullmatch(text):
                return float(text) != 0
            value = self._variable(text, form) or ""
            # A list with several elements is true, whatever they are.
            first, is_list, _ = value.partition(";")
            if is_list and not is_false(first) and not mark_in(first):
                return True
            return self._decide(lambda known: not is_false(known), value)

        return self._decide(test, self._texts[position])

    def _variable(self, name: str, form: _Form) -> str | None:
        if form is _Form.WRITTEN:
            return self._machine.variables.get(name)
        return self._machine.variables.own(name) if form is _Form.EXPANDED else None

    def _operand(self, position: int, is_left: bool) -> str:
        """The value of the variable that the operand names, or else its text."""
        form = self._forms[position]
        text = self._texts[position]
        if form is _Form.QUOTED:
            return text
        if not (is_left and text.isidentifier()):
            form = _Form.EXPANDED

        def value_or_name(name: str) -> str:
            value = self._variable(name, form)
            return name if value is None else value

        return self._machine.unknowns.apply(value_or_name, text) or ""

    def _unary(self, keyword: str, text: str) -> Truth:
        machine = self._machine
        if keyword == "DEFINED":
            return self._is_defined(text)
        if keyword == "TARGET":
            return self._is_target(text)
        if keyword == "COMMAND":
            return text.lower() in machine.definitions or machine.unknown(
                f"the SDK may define {text}()"
            )
        if keyword in _ABOUT_FILES:
            return bool(text) and self._about_file(keyword, text)
        if keyword == "IS_ABSOLUTE":
            return text.startswith(("/", "~"))
        return keyword == "POLICY"

    def _is_defined(self, name: str) -> Truth:
        machine = self._machine
        if name.startswith("ENV{"):
            value: str | None = machine.environment(name[4:-1])
        elif name.startswith("CACHE{"):
            value = machine.variables.cache.get(name[6:-1])
        else:
            value = machine.variables.get(name)
        return value is not None and (value if machine.unknowns.may_be_undefined(value) else True)

    def _is_target(self, name: str) -> Truth:
        """In an open run, `if(NOT TARGET a)` lets the code that makes the target run once."""
        machine = self._machine
        if name in machine.targets:
            return machine.settings.is_open or machine.targets[name] or True
        machine.record("no-target", (name,))
        return machine.settings.is_open and machine.unknown(f"the SDK may make the target {name}")

    def _about_file(self, keyword: str, text: str) -> Truth:
        machine = self._machine
        path = paths.from_root(text, machine.settings.top)
        if path is None:
            return machine.unknown("this tests a file outside the repository")
        if machine.settings.is_open:
            machine.record("exists", (paths.absolute(path),))
        if keyword == "IS_SYMLINK":
            return machine.programs.tree.resolve(path) != path
        kind = machine.programs.kind(path)
        return kind is Kind.DIRECTORY or (keyword == "EXISTS" and kind is Kind.FILE)

    def _binary(self, position: int) -> Truth:
        machine = self._machine
        left = self._operand(position, is_left=True)
        keyword, right = self._texts[position + 1 : position + 3]
        if keyword == "IN_LIST":
            right = machine.get(right) or ""
        elif keyword != "MATCHES":
            right = self._operand(position + 2, is_left=False)
        machine.note_comparison(left, right)
        if keyword == "MATCHES":
            return self._matches(left, right)
        if keyword == "IN_LIST":
            return self._decide(lambda item, items: item in elements(items), left, right)
        if keyword in ("IS_NEWER_THAN", "PATH_EQUAL"):
            return machine.unknown(f"opscan does not follow {keyword}")
        return self._decide(lambda *both: _compare(keyword, *both), left, right)

    def _matches(self, text: str, pattern: str) -> Truth:
        machine = self._machine

        def test(text: str, pattern: str) -> Truth:
            expression = regex.compiled(pattern, text)
            if expression is None:
                return machine.unknown("this regular expression is too complex for opscan")
            match = expression.search(text)
            set_matches(machine, [match[0], *match.groups("")] if match else [])
            return match is not None

        truth = self._decide(test, text, pattern)
        if mark := mark_in(text + pattern) or (isinstance(truth, str) and truth):
            any_text = machine.unknowns.any_text(mark)
            set_matches(machine, [any_text] * (1 + pattern.count("(")))
        return truth


def _joined(left: Truth, keyword: str, right: Truth) -> Truth:
    deciding = keyword == "OR"
    if left is deciding or right is deciding:
        return deciding
    return right if isinstance(left, bool) else left


def set_matches(machine: Machine, groups: list[str]) -> None:
    """Sets CMAKE_MATCH_0 and so on, and clears those of the match before."""
    for number in range(10):
        name = f"CMAKE_MATCH_{number}"
        if number < len(groups):
            machine.variables.set(name, groups[number])
        elif machine.variables.current.get(name) is None:
            break
        else:
            machine.variables.set(name, "")


def _compare(keyword: str, left: str, right: str) -> bool:
    if keyword.startswith("STR"):
        return bool(_ORDERS[keyword[3:]](left, right))
    if keyword.startswith("VERSION_"):
        return bool(_ORDERS[keyword[8:]](_version(left), _version(right)))
    first, second = _NUMBER.match(left), _NUMBER.match(right)
    return bool(first and second and _ORDERS[keyword](float(first[0]), float(second[0])))


def _version(text: str) -> list[int]:
    numbers = []
    with suppress(ValueError):
        for part in re.split(r"[^\d.]", text)[0].split("."):
            numbers.append(int(part))
    while numbers[-1:] == [0]:
        numbers.pop()
    return numbers
