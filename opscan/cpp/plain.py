"""Reads the plain shape that nine definitions in ten have, without parsing or evaluating it.

That is one class derived from OpDef and followed by its OP_ADD, whose constructor runs straight through and names
each SoC and arch literally. This is a grammar for the whole file, not a search: code that it does not account for
makes it decline. So it gives the evaluator's answer, or none.
"""

import re

from opscan import limits
from opscan.cpp import sdk
from opscan.cpp.found import Found
from opscan.cpp.lexer import LITERAL
from opscan.cpp.recorder import Recorder, Rows
from opscan.cpp.unit import Unit


def _grammar(pattern: str) -> re.Pattern[str]:
    """In a pattern, a blank stands for any white space or none, and `~` for at least some."""
    return re.compile(pattern.replace(" ", r"\s*").replace("~", r"\s+"), re.ASCII)


_TEXT = r'"[^"\\\n]*"'
# Names, numbers and strings, with no call or jump, and so with no effect.
_ATOM = rf"(?:{_TEXT}|-?(?!(?:this|return|break|continue|goto|throw)\b)\w[\w:.]*(?:-\d+f?)?)"
_FUNCTION = r"(?!this\b)[A-Za-z]\w*(?:::[A-Za-z]\w*)*"
_CORE = rf"(?:this -> )?{sdk.CORE_ACCESSOR} \( \)"

_DECLARATION = _grammar(
    r" (?:(?P<opens>namespace(?:~[\w:]+)? \{)|(?P<closes>\})|;|using~namespace~[\w:]+ ;"
    rf"|(?P<class>class~(?P<type>\w+) : public~(?:ops::)?{sdk.DEFINITION_BASE} \{{)"
    r"|(?P<function>\w[\w\s:<>,*&]*\([^(){};\"']*\) \{))"
)
_MEMBER = _grammar(
    r" (?:(?:public|protected|private) :|;"
    r"|(?:explicit~)?(?P<constructor>\w+) \( const~char \* (?:const~)?(?P<name>\w+) \) "
    rf": {sdk.DEFINITION_BASE} \( (?P=name) \) \{{"
    rf"|(?:static~)?{sdk.CONFIG_CLASS}~(?P<getter>[A-Z]\w*|[a-z]+[A-Z_]\w*) \( \) (?:const )?\{{"
    rf"|\}} ; (?P<op_add>{sdk.OP_ADD} \( (?P<added>\w+) (?:, [\w:]+ )?\)))"
)
_CONSTANT = _grammar(
    r" (?:static~)?const(?:expr)?~(?:static~)?[\w:]+(?:<[\w:]+>)?(?: \* |~)\w+ (?:\[ \] )?= "
    rf"(?:{_ATOM}|\{{ (?:{_ATOM} , )*(?:{_ATOM} )?\}}) ;"
)
_STATEMENT = _grammar(
    rf" (?:(?P<end>(?:return~(?P<result>\w+) ; )?\}})|;"
    rf"|{sdk.CONFIG_CLASS}~\w+ (?:= (?P<called>\w+) \( \) |\( {_TEXT} \) )?;"
    rf"|(?:opbase::)?{sdk.ARCH_HELPER}::(?P<by_arch>{sdk.BY_ARCH}) \( {_CORE} , "
    rf"(?:Ops::Base::|{sdk.ARCH_TYPE}::)?(?P<arch>{sdk.ARCH_CONSTANT.pattern}) (?:, \w+ )?\) ;"
    rf"|(?P<core>{_CORE})|this -> (?P<method>Set\w+) \( (?:{_FUNCTION} )?\))"
)
_LINK = _grammar(
    rf' (?:(?P<end>;)|\. (?:(?P<by_name>{sdk.BY_NAME}) \( "(?P<soc>\w+)" (?:, \w+ )?\)|Set\w+ \( (?:{_FUNCTION} )?\)))'
)
_BRACKET = re.compile(rf"{LITERAL}|[(){{}}]")
# Code that is stepped over must not hold these.
_TELLING = re.compile("|".join([*sdk.REGISTERING_WORDS, sdk.DEFINITION_BASE, "DAV_"]))
# Well within these, no limit can trip that the evaluator would report.
_LONGEST = limits.EVALUATION_STEPS // 8
_DEEPEST = limits.NESTING // 8


class _NotPlain(Exception):
    pass


def read_plain(unit: Unit, pruned: str) -> Found | None:
    if unit.is_conditional or unit.missing_headers or len(pruned) > _LONGEST:
        return None
    try:
        return _Reader(unit, pruned).read()
    except _NotPlain:
        return None


def _expect(holds: object) -> None:
    if not holds:
        raise _NotPlain


class _Reader:
    def __init__(self, unit: Unit, code: str) -> None:
        self._unit, self._code, self._position = unit, code.rstrip(), 0
        self._recorder = Recorder(unit)
        self._types: dict[tuple[str, bool], tuple[str, int]] = {}
        self._getters: set[str] = set()
        self._called: set[str] = set()
        self._row = self._counted = 0

    def read(self) -> Found:
        _expect(self._code.count(sdk.OP_ADD) == 1 and sdk.AT_FILE_SCOPE not in self._code)
        depth = 0
        while self._position < len(self._code):
            if self._skip_constant():
                continue
            declaration = self._take(_DECLARATION)
            depth += bool(declaration["opens"]) - bool(declaration["closes"])
            _expect(0 <= depth < _DEEPEST)
            if declaration["class"]:
                self._read_class(declaration["type"])
            elif declaration["function"]:
                self._skip_function(declaration.start())
        _expect(len(self._types) == 1 and not depth and self._called <= self._getters)
        return Found(self._types, self._recorder.calls, {}, self._unit.headers)

    def _take(self, grammar: re.Pattern[str]) -> re.Match[str]:
        match = grammar.match(self._code, self._position)
        if match is None:
            raise _NotPlain
        self._position = match.end()
        return match

    def _skip_constant(self) -> bool:
        match = _CONSTANT.match(self._code, self._position)
        if match:
            self._position = match.end()
            _expect(not _TELLING.search(match[0]))
        return bool(match)

    def _skip_function(self, start: int) -> None:
        """A free function. Nothing that the grammar accepts can call it."""
        waiting = ["}"]
        for mark in _BRACKET.finditer(self._code, self._position):
            if mark[0] in "({":
                waiting.append(")" if mark[0] == "(" else "}")
                _expect(len(waiting) < _DEEPEST)
            elif mark[0] in ")}":
                _expect(waiting.pop() == mark[0])
                if not waiting:
                    self._position = mark.end()
                    _expect(not _TELLING.search(self._code, start, self._position))
                    return
        raise _NotPlain

    def _read_class(self, name: str) -> None:
        _expect(not self._types)
        self._recorder.type = name
        constructors = []
        while True:
            if self._skip_constant():
                continue
            member = self._take(_MEMBER)
            if member["op_add"]:
                break
            if member["constructor"]:
                constructors.append(member["constructor"])
                self._read_body(is_constructor=True)
            elif getter := member["getter"]:
                _expect(getter not in self._getters and not _TELLING.search(getter) and getter != sdk.CORE_ACCESSOR)
                self._getters.add(getter)
                self._read_body(is_constructor=False)
        _expect(constructors == [name] == [member["added"]])
        self._types[name, True] = self._unit.place(self._row_of(member.start("op_add")))

    def _read_body(self, is_constructor: bool) -> None:
        while True:
            if self._skip_constant():
                continue
            statement = self._take(_STATEMENT)
            if statement["end"]:
                _expect(is_constructor != bool(statement["result"]))
                return
            if statement["called"]:
                self._called.add(statement["called"])
            elif statement["by_arch"]:
                self._record(statement.start("by_arch"), "arch", statement["arch"].lower())
            elif statement["core"] or statement["method"]:
                self._read_chain(is_core=bool(statement["core"]))
            else:
                continue
            _expect(is_constructor)

    def _read_chain(self, is_core: bool) -> None:
        while not (link := self._take(_LINK))["end"]:
            if is_core and link["by_name"]:
                self._record(link.start("by_name"), "soc", link["soc"])
            else:
                _expect(not _TELLING.search(link[0]))

    def _record(self, start: int, kind: str, name: str) -> None:
        first = self._row_of(start)
        self._recorder.decided(Rows(first, self._row_of(self._code.rindex(")", start, self._position))), (), kind, name)

    def _row_of(self, position: int) -> int:
        """Positions are asked for in order."""
        self._row += self._code.count("\n", self._counted, position)
        self._counted = position
        return self._row
