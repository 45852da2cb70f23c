"""Reads the plain shape that nearly all definitions have, without parsing or evaluating it.

That is one class derived from OpDef and followed by its OP_ADD, whose constructor runs straight through and names
each SoC and arch literally, while no other code in the unit has the means to register. This accounts for the whole
file, and is no search: at anything else it declines, and the evaluator takes over.
"""

import re

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.recorder import Recorder, Rows
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.lexer import LITERAL


def _grammar(pattern: str) -> re.Pattern[str]:
    """In a pattern, a blank stands for any white space or none, and `~` for at least some."""
    return re.compile(pattern.replace(" ", r"\s*").replace("~", r"\s+"), re.ASCII)


_CORE = rf"(?:this -> )?{sdk.CORE_ACCESSOR} \( \)"
_MACRO = f"(?:{sdk.MACRO_STYLE.pattern})"
_CONFIG = r"(?:, \w+ )?"

_DECLARATION = _grammar(
    r" (?:(?P<opens>namespace(?:~[\w:]+)? \{)|(?P<closes>\})|;|using~namespace~[\w:]+ ;"
    rf"|class~(?P<type>\w+) : public~(?:ops::)?{sdk.DEFINITION_BASE} \{{)"
)
_MEMBER = _grammar(
    r" (?:(?:public|protected|private) :|;"
    r"|(?:explicit~)?(?P<constructor>\w+) \( const~char \* (?:const~)?(?P<name>\w+) \) "
    rf": {sdk.DEFINITION_BASE} \( (?P=name) \) \{{"
    rf"|\}} ; (?P<op_add>{sdk.OP_ADD} \( (?P<added>\w+) (?:, [\w:]+ )?\))(?= (?:[;}}]|\Z)))"
)
_STATEMENT = _grammar(
    rf" (?:(?P<end>\}})|;|{sdk.CONFIG_CLASS}~\w+ ;|(?P<core>{_CORE})"
    rf"|(?:opbase::)?{sdk.ARCH_HELPER}::(?P<by_arch>{sdk.BY_ARCH}) \( {_CORE} , "
    rf"(?:Ops::Base::|{sdk.ARCH_TYPE}::)?(?P<arch>{sdk.ARCH_CONSTANT.pattern}) {_CONFIG}\) ;)"
)
_LINK = _grammar(
    rf' (?:(?P<end>;)|\. (?:(?P<by_name>{sdk.BY_NAME}) \( "(?P<soc>\w+)" {_CONFIG}\)|Set\w+ \( (?:[\w:]+ )?\)))'
)
_MARK = re.compile(rf"{LITERAL}|[(){{}};]")
_TELLING = (*sdk.REGISTERING_WORDS, sdk.DEFINITION_BASE, sdk.CORE_CLASS, "DAV_")
# The definition itself, the way to its AICore, or what may be a macro that the unit does not define.
_MEANS_TO_REGISTER = _grammar(
    rf"this\b(?! ->)|{sdk.CORE_ACCESSOR}\b|\b{_MACRO}(?= \()"
    rf"|(?:\A|[;){{}}]|else\s) {_MACRO}\b(?= (?:[;{{\w]|\Z))"
)
_CONTROL = re.compile(
    r"\b(?:if|else|for|while|do|switch|try|return|break|continue|goto|throw|abort|_?exit|terminate)\b"
)
_WORD_FIRST = _grammar(r" [A-Za-z_]")
_MEMBER_HEAD = _grammar(r" \w[\w:]*[\s<*&][\w\s:<>,*&]*\w (?:\[\w*\] )?[;=({]")  # a type and a name
_PROTOTYPE = re.compile(r"[^={(]*\([^{]*;")  # a method that is defined elsewhere can do anything
_LONGEST = 64 * 1024
_DEEPEST = limits.NESTING // 8  # well short of where the evaluator would report it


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


def _expect_inert(code: str) -> None:
    _expect(not any(word in code for word in _TELLING) and not _MEANS_TO_REGISTER.search(code))


class _Reader:
    def __init__(self, unit: Unit, code: str) -> None:
        self._unit, self._code, self._position = unit, code.rstrip(), 0
        self._recorder = Recorder(unit)
        self._types: dict[tuple[str, bool], tuple[str, int]] = {}
        self._row = self._counted = 0

    def read(self) -> Found:
        _expect(self._code.count(sdk.OP_ADD) == 1 and sdk.AT_FILE_SCOPE not in self._code)
        depth = 0
        while self._position < len(self._code):
            if (declaration := self._take(_DECLARATION)) is None:
                self._step_over(until=";}")
            elif declaration["type"]:
                self._read_class(declaration["type"])
            else:
                depth += bool(declaration["opens"]) - bool(declaration["closes"])
                _expect(0 <= depth < _DEEPEST)
        _expect(self._types and not depth)
        return Found(self._types, self._recorder.calls, {}, self._unit.headers)

    def _take(self, grammar: re.Pattern[str]) -> re.Match[str] | None:
        if match := grammar.match(self._code, self._position):
            self._position = match.end()
        return match

    def _step_over(self, until: str) -> str:
        """One declaration or statement, up to one of these marks outside brackets."""
        _expect(_WORD_FIRST.match(self._code, self._position))
        waiting = []
        for mark in _MARK.finditer(self._code, self._position):
            symbol = mark[0]
            if symbol in "({":
                waiting.append(")" if symbol == "(" else "}")
                _expect(len(waiting) < _DEEPEST)
            elif symbol in ")}":
                _expect(waiting and waiting.pop() == symbol)
            if not waiting and symbol in until:
                code, self._position = self._code[self._position : mark.end()], mark.end()
                _expect_inert(code)
                return code
        raise _NotPlain

    def _read_class(self, name: str) -> None:
        self._recorder.type = name
        constructors = []
        while (member := self._take(_MEMBER)) is None or not member["op_add"]:
            if member is None:
                code = self._step_over(until=";}")
                _expect(_MEMBER_HEAD.match(code) and not _PROTOTYPE.match(code))
            elif member["constructor"]:
                constructors.append(member["constructor"])
                self._read_constructor()
        _expect(constructors == [name] == [member["added"]])
        self._types[name, True] = self._unit.place(self._row_of(member.start("op_add")))

    def _read_constructor(self) -> None:
        while (statement := self._take(_STATEMENT)) is None or not statement["end"]:
            if statement is None:
                _expect(not _CONTROL.search(self._step_over(until=";")))
            elif statement["by_arch"]:
                self._record(statement.start("by_arch"), "arch", statement["arch"].lower())
            elif statement["core"]:
                self._read_chain()

    def _read_chain(self) -> None:
        while link := self._take(_LINK):
            if link["end"]:
                return
            if link["by_name"]:
                self._record(link.start("by_name"), "soc", link["soc"])
            else:
                _expect_inert(link[0])
        raise _NotPlain

    def _record(self, start: int, kind: str, name: str) -> None:
        first = self._row_of(start)
        self._recorder.decided(Rows(first, self._row_of(self._code.rindex(")", start, self._position))), (), kind, name)

    def _row_of(self, position: int) -> int:
        """Positions are asked for in order."""
        self._row += self._code.count("\n", self._counted, position)
        self._counted = position
        return self._row
