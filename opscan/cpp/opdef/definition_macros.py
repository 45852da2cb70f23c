"""Finds the calls of macros that may make a definition or add to one, without parsing the code."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.sdk_headers import is_for_other_work
from opscan.cpp.text.brackets import Mark, marks
from opscan.cpp.text.literals import LITERAL, words

_MACRO = r"[A-Z][A-Z\d_]+"
_LONGEST_HEAD = 400  # of a namespace or a class, in characters
_NAMESPACE_HEAD = re.compile(
    r'(?: \bnamespace\b [\w:\s]* | \bextern \s* "C(?:\+\+)?" \s* ) $', re.VERBOSE
)
_CLASS_HEAD = re.compile(
    r"\b (?:class|struct) \s+ (?P<name>\w+) [\w\s]* : (?P<bases> [^(){};]* ) $", re.VERBOSE
)
_TYPE_DEFINITION = re.compile(r"\s*(?:typedef|struct|class|enum|union)\b")
_LEADING_MACRO = re.compile(
    rf"""
    \s* (?: (?: public | protected | private ) \s* : \s* )*
    (?P<name>
        # Where a declaration begins, only a macro or a constructor has a bracket after its name.
        [A-Za-z]\w* (?= \s* \( )
      | {_MACRO} \b
        (?= \s* (?:
            [;}}] | \Z
          | (?: namespace | class | struct | public | private | explicit ) \b
          | {_MACRO} \s* \(
        ) )
    )
    """,
    re.VERBOSE,
)
_NOT_DESCRIBING = rf"(?! (?:{sdk.DESCRIBING_METHOD.pattern}) \b )"
_IN_DEFINITION = re.compile(
    rf"""
      {LITERAL}
      # A macro in a statement that describes an input or a config can change only the signature.
    | \b (?:{sdk.DESCRIBING_METHOD.pattern}) \s* \( [^;]*
    | (?<![\w:]) ({_MACRO}) \b (?! \s* :: )
    | (?: [;{{}})] | \belse\b ) \s*
      {_NOT_DESCRIBING} ([A-Za-z]\w*) (?= \s* [(;] )  # a whole statement
    | ; \s* ([A-Za-z]\w*) (?= \s* (?: \}} | this\b ) )  # one that brings its own semicolon
    | (?<= \) ) \s* \. \s* {_NOT_DESCRIBING} (\w+) (?= \s* [(;] )  # a link of a chain
    """,
    re.VERBOSE,
)
# A name after a type, or in the list of an enum.
_DECLARED_NAME = re.compile(
    r"\b (?! return\b | else\b | case\b ) \w+ [\s*&>]+ (\w+) (?= \s* [(=;,){\[] )", re.VERBOSE
)
_ENUM_BODY = re.compile(r"\benum\b[^{;]{0,200}\{([^{}]*)")
_SDK_NAME = re.compile(
    rf"""
      {"|".join(sorted(sdk.REGISTERING_WORDS))} | {sdk.CORE_ACCESSOR}
    | {sdk.DESCRIBING_METHOD.pattern} | {sdk.ENUMERATOR.pattern} | {sdk.ARCH_CONSTANT.pattern}
    | Set\w+ | Hccl\w+ | MC2 | AICPU | Comment | EnableFallBack
    | FormatMatchMode | LaunchWithZeroEleOutputTensors
    """,
    re.VERBOSE,
)
_KEYWORDS = words("""
    NULL alignas asm auto bool break catch char const continue decltype default double explicit
    float for if int long noexcept override requires return sizeof static_assert switch throw void
    while
""")


class MacroCall(NamedTuple):
    position: int
    name: str


def definition_macros(code: str) -> list[MacroCall]:
    """Return those outside functions, and the undeclared names in a definition's class.

    The code must have no comments.
    """
    return _Finder(code).find()


class _Finder:
    def __init__(self, code: str) -> None:
        self._code = code
        self._found: set[MacroCall] = set()
        self._classes = {sdk.DEFINITION_BASE}  # and those that derive from it
        self._scope_depth = 0  # Brackets that are open beyond so many lie within one declaration.
        self._start = 0  # of the current declaration
        self._class_start: int | None = None  # of the body of the definition's class that is open

    def find(self) -> list[MacroCall]:
        for mark in marks(self._code):
            if mark.symbol == "{" and mark.depth == self._scope_depth + 1:
                self._open_brace(mark)
            elif mark.symbol not in "({" and mark.depth <= self._scope_depth:
                self._end_declaration(mark)
        self._add_leading_macros()
        return sorted(self._found)

    def _open_brace(self, mark: Mark) -> None:
        if self._class_start is not None:
            return
        head = self._code[max(self._start, mark.position - _LONGEST_HEAD) : mark.position]
        derived = _CLASS_HEAD.search(head)
        if derived and self._classes & words(derived["bases"]):
            self._classes.add(derived["name"])
            self._class_start = mark.end
        elif not _NAMESPACE_HEAD.search(head):
            return
        self._add_leading_macros()
        self._scope_depth += 1
        self._start = mark.end

    def _end_declaration(self, mark: Mark) -> None:
        ends_scope = mark.depth < self._scope_depth
        if (
            mark.symbol == "}"
            and not ends_scope
            and _TYPE_DEFINITION.match(self._code, self._start)
        ):
            return  # A name may follow, as in `typedef struct {...} NAME;`.
        if (
            mark.symbol == ")"
            and not ends_scope
            and not _LEADING_MACRO.match(self._code, self._start)
        ):
            return  # Only the call of a macro ends at its bracket.
        self._add_leading_macros()
        self._start = mark.end
        self._scope_depth = mark.depth
        if ends_scope and self._class_start is not None:
            self._add(self._macros_in_expressions(self._class_start, mark.position))
            self._class_start = None

    def _add_leading_macros(self) -> None:
        position = self._start
        while match := _LEADING_MACRO.match(self._code, position):
            self._add([MacroCall(match.start("name"), match["name"])])
            position = match.end()

    def _macros_in_expressions(self, start: int, end: int) -> Iterator[MacroCall]:
        for match in _IN_DEFINITION.finditer(self._code, start, end):
            group = match.lastindex
            if group and match[group] not in self._declared_names:
                yield MacroCall(match.start(group), match[group])

    @cached_property
    def _declared_names(self) -> set[str]:
        names = set(_DECLARED_NAME.findall(self._code))
        for enumerators in _ENUM_BODY.findall(self._code):
            names |= words(enumerators)
        return names

    def _add(self, calls: Iterable[MacroCall]) -> None:
        for call in calls:
            is_known = (
                call.name in _KEYWORDS
                or call.name in self._classes
                or _SDK_NAME.fullmatch(call.name)
            )
            if not is_known and not is_for_other_work(call.name):
                self._found.add(call)
